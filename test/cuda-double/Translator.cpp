// Translates operands, control flow and the instructions that move data.

#include "Translator.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

#include <cstddef>
#include <optional>

using llvm::StringRef;

namespace mlir::tx::ptx {

Translator::Translator(const Program &program, const Kernel &kernel,
                       llvm::Module &module)
    : program(program), kernel(kernel), module(module),
      builder(module.getContext()) {}

llvm::Error Translator::translate(StringRef name) {
  llvm::Type *pointer = builder.getPtrTy(), *i32 = builder.getInt32Ty();
  function = llvm::Function::Create(
      llvm::FunctionType::get(i32, {pointer, pointer, i32}, false),
      llvm::Function::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  builder.SetInsertPoint(createBlock());
  carry = builder.CreateAlloca(builder.getInt1Ty());
  llvm::BasicBlock *start = createBlock();
  resumptions = builder.CreateSwitch(function->getArg(2), start);
  builder.SetInsertPoint(faulted = createBlock());
  builder.CreateRet(builder.getInt32(kFaulted));

  builder.SetInsertPoint(start);
  for (const Instruction &instruction : kernel.instructions) {
    current = instruction;
    translateInstruction();
    if (!error.empty())
      return llvm::createStringError(kernel.name + ": " + error + " in '" +
                                     instruction.text + "'");
  }
  builder.CreateUnreachable();
  llvm::raw_string_ostream stream(error);
  if (llvm::verifyFunction(*function, &stream))
    return llvm::createStringError(kernel.name + ": " + error);
  return llvm::Error::success();
}

void Translator::fail(const llvm::Twine &message) {
  if (error.empty())
    error = message.str();
}

void Translator::translateInstruction() {
  for (StringRef label : current.labels) {
    builder.CreateBr(getLabel(label));
    builder.SetInsertPoint(getLabel(label));
  }
  llvm::BasicBlock *after = nullptr;
  if (!current.guard.empty()) {
    llvm::BasicBlock *guarded = createBlock();
    after = createBlock();
    llvm::BranchInst *branch = builder.CreateCondBr(
        read(Operand{current.guard, 0, {}}, {'p', 1}), guarded, after);
    if (current.isGuardNegated)
      branch->swapSuccessors();
    builder.SetInsertPoint(guarded);
  }
  if (!translateControl() && !translateMemory())
    translateArithmetic();
  if (!current.modifiers.empty())
    fail("unknown modifier '" + current.modifiers.front() + "'");
  if (after) {
    builder.CreateBr(after);
    builder.SetInsertPoint(after);
  }
}

bool Translator::take(StringRef modifier) {
  auto *found = llvm::find(current.modifiers, modifier);
  if (found == current.modifiers.end())
    return false;
  current.modifiers.erase(found);
  return true;
}

StringRef Translator::takeAny(llvm::ArrayRef<StringRef> choices) {
  for (StringRef choice : choices)
    if (take(choice))
      return choice;
  return "";
}

void Translator::require(StringRef modifier) {
  if (!take(modifier))
    fail("expected '." + modifier + "'");
}

Type Translator::takeType() {
  for (StringRef modifier : current.modifiers)
    if (std::optional<Type> type = parseType(modifier))
      return take(modifier), *type;
  fail("unknown instruction or type");
  return {};
}

Space Translator::takeSpace() {
  return parseSpace(takeAny({"global", "const", "shared", "local"}))
      .value_or(Space::Generic);
}

const Operand &Translator::getOperand(size_t position) {
  static const Operand missing;
  if (position < current.operands.size())
    return current.operands[position];
  fail("too few operands");
  return missing;
}

llvm::Type *Translator::convert(Type type) {
  if (type.kind != 'f')
    return builder.getIntNTy(type.bits);
  llvm::Type *element = type.bits == 16   ? builder.getHalfTy()
                        : type.bits == 32 ? builder.getFloatTy()
                                          : builder.getDoubleTy();
  return type.lanes == 1 ? element
                         : llvm::FixedVectorType::get(element, type.lanes);
}

llvm::Value *Translator::getSlot(StringRef name) {
  if (!kernel.registers.contains(name))
    fail("unknown name '" + name + "'");
  return builder.CreateConstGEP1_32(builder.getInt64Ty(), function->getArg(1),
                                    kernel.registers.lookup(name).number);
}

llvm::Value *Translator::getField(size_t offset, llvm::Type *type) {
  return builder.CreateLoad(
      type, builder.CreateConstGEP1_32(builder.getInt8Ty(), function->getArg(0),
                                       offset));
}

llvm::Value *Translator::read(const Operand &operand, Type type) {
  StringRef name = operand.name;
  llvm::Type *bits = builder.getIntNTy(type.bits * type.lanes);
  auto fit = [&](llvm::Value *value) {
    return builder.CreateBitCast(builder.CreateZExtOrTrunc(value, bits),
                                 convert(type));
  };
  if (!operand.elements.empty())
    fail("expected a scalar operand");
  if (name.empty())
    return fit(builder.getInt64(operand.number));
  if (size_t offset = llvm::StringSwitch<size_t>(name)
                          .Case("%tid.x", offsetof(Thread, index))
                          .Case("%ntid.x", offsetof(Thread, count))
                          .Case("%ctaid.x", offsetof(Thread, block))
                          .Case("%nctaid.x", offsetof(Thread, blocks))
                          .Default(0))
    return fit(getField(offset, builder.getInt32Ty()));
  if (!kernel.registers.contains(name))
    for (auto [number, variable] : llvm::enumerate(program.variables))
      if (variable.name == name)
        return fit(builder.getInt64((number + 1) << kVariableShift));
  if (type.kind == 'p')
    return fit(builder.CreateLoad(builder.getInt8Ty(), getSlot(name)));
  return builder.CreateLoad(convert(type), getSlot(name));
}

llvm::Value *Translator::read(size_t position, Type type) {
  return read(getOperand(position), type);
}

void Translator::write(const Operand &operand, llvm::Value *value,
                       bool isSigned) {
  if (operand.name == "_")
    return;
  // A register may be wider than the type of `ld` or `cvt`.
  value = builder.CreateBitCast(
      value, builder.getIntNTy(value->getType()->getPrimitiveSizeInBits()));
  value = builder.CreateIntCast(value, builder.getInt64Ty(), isSigned);
  builder.CreateStore(value, getSlot(operand.name));
}

llvm::BasicBlock *Translator::createBlock() {
  return llvm::BasicBlock::Create(module.getContext(), "", function);
}

llvm::BasicBlock *Translator::getLabel(StringRef name) {
  llvm::BasicBlock *&block = labels[name];
  if (!block)
    block = createBlock();
  return block;
}

void Translator::stop(int32_t where) {
  builder.CreateRet(builder.getInt32(where));
}

bool Translator::translateControl() {
  StringRef opcode = current.opcode;
  bool isBarrier = opcode == "bar" || opcode == "barrier";
  auto barrier = static_cast<int32_t>(resumptions->getNumCases() + 1);
  if (opcode == "bra") {
    builder.CreateBr(getLabel(getOperand(0).name));
  } else if (opcode == "brx" && take("idx")) {
    llvm::SwitchInst *jump = builder.CreateSwitch(read(0, {}), faulted);
    for (StringRef label : kernel.jumpTables.lookup(getOperand(1).name))
      jump->addCase(builder.getInt32(jump->getNumCases()), getLabel(label));
  } else if (opcode == "ret" || opcode == "exit") {
    stop(kFinished);
  } else if (opcode == "trap") {
    stop(kFaulted);
  } else if (isBarrier && current.operands.size() == 1) {
    require("sync");
    take("aligned");
    stop(barrier);
  } else {
    return false;
  }
  take("uni");
  builder.SetInsertPoint(createBlock());
  if (isBarrier)
    resumptions->addCase(builder.getInt32(barrier), builder.GetInsertBlock());
  return true;
}

llvm::Value *Translator::resolve(const Operand &address, unsigned bytes,
                                 Space space) {
  // Pointers to shared memory may be short.
  unsigned bits = kernel.registers.lookup(address.name).bits == 32 ? 32 : 64;
  llvm::Value *value =
      builder.CreateAdd(read(Operand{address.name, 0, {}}, {'u', bits}),
                        read(Operand{"", address.number, {}}, {'u', bits}));
  llvm::Type *pointer = builder.getPtrTy(), *i32 = builder.getInt32Ty(),
             *i64 = builder.getInt64Ty();
  value = builder.CreateZExt(value, i64);
  llvm::Value *target = builder.CreateCall(
      llvm::FunctionType::get(pointer, {pointer, i64, i32, i32}, false),
      getField(offsetof(Thread, resolve), pointer),
      {function->getArg(0), value, builder.getInt32(bytes),
       builder.getInt32(static_cast<uint32_t>(space))});
  llvm::BasicBlock *valid = createBlock();
  builder.CreateCondBr(builder.CreateIsNull(target), faulted, valid);
  builder.SetInsertPoint(valid);
  return target;
}

bool Translator::translateMemory() {
  StringRef opcode = current.opcode;
  if (opcode == "mov") {
    translateMove();
  } else if (opcode == "cvta") {
    take("to");
    takeSpace();
    translateMove();
  } else if (llvm::is_contained({"ld", "st", "atom", "red", "fence", "membar"},
                                opcode)) {
    // One thread runs at a time, so every access is sequentially consistent.
    takeAny({"volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
    takeAny({"cta", "gpu", "gl", "sys"});
    if (opcode == "ld" || opcode == "st")
      translateTransfer(opcode == "ld");
    else if (opcode == "atom" || opcode == "red")
      translateAtomic(opcode == "atom");
  } else {
    return false;
  }
  return true;
}

void Translator::translateMove() {
  Type type = takeType();
  const Operand &target = getOperand(0), &source = getOperand(1);
  if (size_t count = target.elements.size()) {
    llvm::Value *whole = read(source, type);
    unsigned bits = type.bits / count;
    for (auto [k, part] : llvm::enumerate(target.elements))
      write(part, builder.CreateTrunc(builder.CreateLShr(whole, k * bits),
                                      builder.getIntNTy(bits)));
  } else if (size_t count = source.elements.size()) {
    llvm::Value *whole = builder.getIntN(type.bits, 0);
    unsigned bits = type.bits / count;
    for (auto [k, part] : llvm::enumerate(source.elements)) {
      llvm::Value *wide =
          builder.CreateZExt(read(part, {'b', bits}), whole->getType());
      whole = builder.CreateOr(builder.CreateShl(wide, k * bits), whole);
    }
    write(target, whole);
  } else {
    write(target, read(source, type));
  }
}

void Translator::translateTransfer(bool isLoad) {
  Type type = takeType();
  const Operand &data = getOperand(isLoad ? 0 : 1);
  const Operand &address = getOperand(isLoad ? 1 : 0);
  llvm::ArrayRef<Operand> parts = data.elements;
  if (parts.empty())
    parts = data;
  if (parts.size() > 1)
    require(("v" + llvm::Twine(parts.size())).str());
  unsigned bytes = parts.size() * type.bits / 8;

  llvm::Value *base;
  if (isLoad && take("param")) {
    auto found = llvm::find_if(kernel.parameters, [&](const Parameter &each) {
      return each.name == address.name && address.number + bytes <= each.bytes;
    });
    if (found == kernel.parameters.end())
      return fail("no such parameter");
    base = builder.CreateConstGEP1_64(
        builder.getInt8Ty(),
        getField(offsetof(Thread, parameters), builder.getPtrTy()),
        8 * (found - kernel.parameters.begin()) + address.number);
  } else {
    take("nc");
    base = resolve(address, bytes, takeSpace());
  }
  for (auto [k, part] : llvm::enumerate(parts)) {
    llvm::Value *place = builder.CreateConstGEP1_32(convert(type), base, k);
    if (isLoad)
      write(part, builder.CreateLoad(convert(type), place), type.kind == 's');
    else
      builder.CreateStore(read(part, type), place);
  }
}

void Translator::translateAtomic(bool hasResult) {
  using Update = llvm::AtomicRMWInst;
  Type type = takeType();
  Space space = takeSpace();
  size_t first = hasResult ? 1 : 0;
  llvm::Value *place =
      resolve(getOperand(first), type.bits * type.lanes / 8, space);
  llvm::Value *old = builder.CreateLoad(convert(type), place);
  llvm::Value *value = read(first + 1, type);
  auto update = [&](Update::BinOp operation) {
    return llvm::buildAtomicRMWValue(operation, builder, old, value);
  };
  auto flush = [&](llvm::Value *x) {
    llvm::Value *zero =
        builder.CreateCopySign(llvm::ConstantFP::getZero(x->getType()), x);
    return builder.CreateSelect(builder.createIsFPClass(x, llvm::fcSubnormal),
                                zero, x);
  };

  bool isSigned = type.kind == 's';
  if (take("cas")) {
    value = builder.CreateSelect(builder.CreateICmpEQ(old, value),
                                 read(first + 2, type), old);
  } else if (type.kind == 'f') {
    require("add");
    take("noftz");
    // In global memory, atomic sums of f32 flush subnormal numbers to zero.
    value = type.bits == 32 && space != Space::Shared
                ? flush(builder.CreateFAdd(flush(old), flush(value)))
                : update(Update::FAdd);
  } else {
    value = update(take("add")   ? Update::Add
                   : take("and") ? Update::And
                   : take("or")  ? Update::Or
                   : take("xor") ? Update::Xor
                   : take("min") ? (isSigned ? Update::Min : Update::UMin)
                   : take("max") ? (isSigned ? Update::Max : Update::UMax)
                                 : (require("exch"), Update::Xchg));
  }
  builder.CreateStore(value, place);
  if (hasResult)
    write(getOperand(0), old);
}

} // namespace mlir::tx::ptx
