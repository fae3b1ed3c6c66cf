// Writes the `TxGpuProgram` of a module.

#include "ProgramConstant.h"

#include "Codegen/Gpu/Conventions.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "tensor-opt-c/Gpu.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"

#include <variant>

using namespace mlir;
using namespace mlir::tx;

constexpr StringLiteral kCodeName = "__tx_gpu_code";

// Each field of these is a word, so that an array of them is a list of words.
static_assert(sizeof(TxGpuKernel) == 3 * sizeof(int64_t) &&
              sizeof(TxGpuCheck) == 2 * sizeof(int64_t) &&
              sizeof(TxGpuProgram) == 6 * sizeof(int64_t));

namespace {
/// A number, or the address of a constant.
using Field = std::variant<int64_t, LLVM::GlobalOp>;

class ConstantTable {
public:
  ConstantTable(ModuleOp module, SymbolTable &symbols)
      : b(module.getLoc(), module.getContext()), symbols(symbols) {}

  LLVM::GlobalOp addBytes(const Twine &name, StringRef bytes);
  LLVM::GlobalOp addText(StringRef text);
  LLVM::GlobalOp addStruct(StringRef name, ArrayRef<Field> fields);

private:
  LLVM::GlobalOp add(const Twine &name, Type type, Attribute value);

  ImplicitLocOpBuilder b;
  SymbolTable &symbols;
  llvm::StringMap<LLVM::GlobalOp> texts;
};
} // namespace

LLVM::GlobalOp ConstantTable::add(const Twine &name, Type type,
                                  Attribute value) {
  b.clearInsertionPoint();
  auto global = LLVM::GlobalOp::create(
      b, type, /*isConstant=*/true, LLVM::Linkage::Private, name.str(), value);
  symbols.insert(global);
  return global;
}

LLVM::GlobalOp ConstantTable::addBytes(const Twine &name, StringRef bytes) {
  return add(name, LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()),
             b.getStringAttr(bytes));
}

LLVM::GlobalOp ConstantTable::addText(StringRef text) {
  LLVM::GlobalOp &global = texts[text];
  if (!global)
    global = addBytes("__tx_gpu_text" + Twine(texts.size()), text.str() + '\0');
  return global;
}

LLVM::GlobalOp ConstantTable::addStruct(StringRef name,
                                        ArrayRef<Field> fields) {
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::map_to_vector(fields, [&](Field field) -> Type {
        return std::holds_alternative<int64_t>(field) ? b.getI64Type()
                                                      : pointer;
      }));
  LLVM::GlobalOp global = add(name, type, {});
  b.createBlock(&global.getInitializerRegion());
  Value all = LLVM::ZeroOp::create(b, type);
  for (auto [k, field] : llvm::enumerate(fields)) {
    Value word;
    if (const int64_t *number = std::get_if<int64_t>(&field))
      word = LLVM::ConstantOp::create(b, b.getI64Type(), *number);
    else
      word = LLVM::AddressOfOp::create(b, std::get<LLVM::GlobalOp>(field));
    all = LLVM::InsertValueOp::create(b, all, word, static_cast<int64_t>(k));
  }
  LLVM::ReturnOp::create(b, all);
  return global;
}

static FailureOr<std::string> getCode(gpu::LaunchFuncOp launch,
                                      SymbolTable &symbols) {
  auto binary = symbols.lookup<gpu::BinaryOp>(launch.getKernelModuleName());
  if (!binary || binary.getObjects().size() != 1)
    return launch.emitOpError("needs a gpu.binary with one object: run "
                              "--tx-gpu-to-ptx or --tx-gpu-to-spirv");
  auto object = cast<gpu::ObjectAttr>(binary.getObjects()[0]);
  std::string code = object.getObject().str();
  if (object.getFormat() == gpu::CompilationTarget::Assembly &&
      !code.ends_with('\0'))
    code += '\0';
  return code;
}

static LogicalResult fillProgram(ModuleOp module,
                                 ArrayRef<gpu::LaunchFuncOp> launches,
                                 SymbolTable &symbols,
                                 ProgramConstant &program) {
  FailureOr<std::string> code = getCode(launches.front(), symbols);
  if (failed(code))
    return failure();
  ConstantTable constants(module, symbols);
  LLVM::GlobalOp bytes = constants.addBytes(kCodeName, *code);
  // SPIR-V is read as words.
  bytes.setAlignment(alignof(int64_t));

  SmallVector<Field> kernels;
  for (gpu::LaunchFuncOp launch : launches) {
    auto letters = launch->getAttrOfType<StringAttr>(kParametersAttr);
    std::optional<int64_t> threads =
        getConstantIntValue(launch.getBlockSizeX());
    if (!letters || !threads)
      return launch.emitOpError(
                 "needs a constant block size and the attribute ")
             << kParametersAttr << " of --tx-gpu-map-buffers";
    StringAttr name = launch.getKernelName();
    if (program.kernels.try_emplace(name, program.kernels.size()).second)
      kernels.append(
          {constants.addText(name), constants.addText(letters), *threads});
  }

  SmallVector<Field> checks;
  if (auto list = module->getAttrOfType<ArrayAttr>(kChecksAttr))
    for (auto check : list.getAsRange<ArrayAttr>())
      for (StringRef text : check.getAsValueRange<StringAttr>())
        checks.emplace_back(constants.addText(text));

  program.global = constants.addStruct(
      "__tx_gpu_program",
      {bytes, std::ssize(*code),
       constants.addStruct("__tx_gpu_kernels", kernels),
       std::ssize(kernels) / 3, constants.addStruct("__tx_gpu_checks", checks),
       std::ssize(checks) / 2});
  return success();
}

FailureOr<ProgramConstant> tx::createProgramConstant(ModuleOp module,
                                                     SymbolTable &symbols) {
  SmallVector<gpu::LaunchFuncOp> launches;
  module.walk([&](gpu::LaunchFuncOp launch) { launches.push_back(launch); });
  ProgramConstant program;
  if (!launches.empty() &&
      failed(fillProgram(module, launches, symbols, program)))
    return failure();
  for (auto binary : llvm::to_vector(module.getOps<gpu::BinaryOp>()))
    symbols.erase(binary);
  module->removeAttr(kChecksAttr);
  module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  return program;
}

StringRef tx::getDeviceCode(ModuleOp module) {
  auto code = module.lookupSymbol<LLVM::GlobalOp>(kCodeName);
  return code ? cast<StringAttr>(code.getValueAttr()).getValue() : "";
}
