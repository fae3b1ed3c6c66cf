// Bytecode shows the depth of its types and attributes only once it is read,
// and upstream's reader recurses on that. So it is read on a stack that
// suffices, and measured afterwards.

#include "Limits/Checks.h"
#include "Support/Headroom.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/PointerUnion.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SourceMgr.h"

#include <future>
#include <pthread.h>

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Measures types and attributes, which share their parts.
class PartMeter {
public:
  using Part = llvm::PointerUnion<Attribute, Type>;
  struct Measure {
    int64_t depth = 0;
    int64_t parts = 1;
  };

  /// Is cut short past the limits.
  Measure measure(Part part, int64_t outside = 0);

  /// All that have been measured, at any depth.
  auto getKnownParts() const { return llvm::make_first_range(known); }

private:
  DenseMap<Part, Measure> known;
};
} // namespace

PartMeter::Measure PartMeter::measure(Part part, int64_t outside) {
  // A recursive type finds itself here.
  if (auto [found, isNew] = known.try_emplace(part); !isNew)
    return found->second;
  Measure whole;
  auto add = [&](Part inner) {
    if (outside + whole.depth > kMaxSyntaxDepth || whole.parts > kMaxOps)
      return;
    Measure measured = measure(inner, outside + 1);
    whole.depth = std::max(whole.depth, measured.depth + 1);
    whole.parts += measured.parts;
  };
  if (auto attribute = dyn_cast<Attribute>(part))
    attribute.walkImmediateSubElements(add, add);
  else
    cast<Type>(part).walkImmediateSubElements(add, add);
  return known[part] = whole;
}

static SmallVector<PartMeter::Part> getParts(Operation *op) {
  SmallVector<PartMeter::Part> parts = {Attribute(op->getLoc()),
                                        Attribute(op->getAttrDictionary())};
  llvm::append_range(parts, op->getResultTypes());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (BlockArgument argument : block.getArguments())
        parts.append({argument.getType(), Attribute(argument.getLoc())});
  return parts;
}

using EmitErrorFn = function_ref<InFlightDiagnostic()>;

// Upstream's reader builds types and attributes without the checks that its
// parser makes.

static LogicalResult verifyPart(Type type, EmitErrorFn emitError) {
  return TypeSwitch<Type, LogicalResult>(type)
      .Case([&](RankedTensorType tensor) {
        return RankedTensorType::verify(emitError, tensor.getShape(),
                                        tensor.getElementType(),
                                        tensor.getEncoding());
      })
      .Case([&](VectorType vector) {
        return VectorType::verify(emitError, vector.getShape(),
                                  vector.getElementType(),
                                  vector.getScalableDims());
      })
      .Default(success());
}

static LogicalResult verifyPart(Attribute attribute, EmitErrorFn emitError) {
  if (auto array = dyn_cast<DenseArrayAttr>(attribute)) {
    if (!array.getElementType().isIntOrFloat())
      return emitError() << "an array holds " << array.getElementType();
    return DenseArrayAttr::verify(emitError, array.getElementType(),
                                  array.getSize(), array.getRawData());
  }
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute);
  if (!dense)
    return success();
  ShapedType type = dense.getType();
  bool isSplat = false;
  if (type.hasStaticShape() &&
      isa<IntegerType, IndexType, FloatType, ComplexType>(
          type.getElementType()) &&
      DenseElementsAttr::isValidRawBuffer(type, dense.getRawData(), isSplat))
    return success();
  return emitError() << "a constant of type " << type << " has "
                     << dense.getRawData().size() << " bytes";
}

static LogicalResult checkSyntax(Block &top, Location file) {
  SmallVector<Operation *> ops;
  top.walk([&](Operation *op) { ops.push_back(op); });
  PartMeter meter;
  for (Operation *op : ops) {
    for (PartMeter::Part part : getParts(op)) {
      auto [depth, parts] = meter.measure(part);
      if (depth > kMaxSyntaxDepth || parts > kMaxOps)
        return emitError(file)
               << "a type or an attribute of '" << op->getName()
               << "' exceeds the limit of "
               << (parts > kMaxOps ? Twine(kMaxOps) + " parts"
                                   : Twine(kMaxSyntaxDepth) + " levels");
    }
  }
  auto emitDamage = [&] {
    return emitError(file, "the bytecode is damaged: ");
  };
  for (PartMeter::Part part : meter.getKnownParts())
    if (failed(isa<Type>(part) ? verifyPart(cast<Type>(part), emitDamage)
                               : verifyPart(cast<Attribute>(part), emitDamage)))
      return failure();
  return success();
}

/// Runs `work` here if it needs little stack, or if a thread is refused.
static void runWithStack(size_t bytes, function_ref<void()> work) {
  constexpr size_t kSpareBytes = size_t(1) << 20;
  std::packaged_task<void()> task(work);
  auto run = [](void *opaque) -> void * {
    (*static_cast<decltype(task) *>(opaque))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes + kSpareBytes);
  if (pthread_t thread; bytes > kSpareBytes &&
                        pthread_create(&thread, &attributes, run, &task) == 0)
    pthread_join(thread, nullptr);
  else
    task();
  pthread_attr_destroy(&attributes);
  task.get_future().get();
}

static Location locateFile(llvm::MemoryBufferRef file, MLIRContext *context) {
  return FileLineColLoc::get(context, file.getBufferIdentifier(), 0, 0);
}

/// Into the empty `block`, unverified.
static LogicalResult readBytecodeWithinLimits(llvm::MemoryBufferRef bytecode,
                                              Block &block,
                                              MLIRContext *context) {
  // A level takes some bytes of the file, and a few hundred of the stack.
  constexpr size_t kStackPerByte = 64, kMaxStackBytes = size_t(256) << 20;
  Location file = locateFile(bytecode, context);
  if (std::optional<std::string> fault = findLayoutFault(bytecode.getBuffer()))
    return emitError(file, *fault);
  LogicalResult read = failure();
  bool hasReason = false;
  ScopedDiagnosticHandler watcher(context, [&](Diagnostic &) {
    hasReason = true;
    return failure();
  });
  runWithStack(
      std::min(kStackPerByte * bytecode.getBufferSize(), kMaxStackBytes), [&] {
        read =
            readBytecodeFile(bytecode, &block,
                             ParserConfig(context, /*verifyAfterParse=*/false));
      });
  if (failed(read) && !hasReason)
    emitError(file, "the bytecode is damaged");
  return failed(read) ? read : checkSyntax(block, file);
}

LogicalResult tx::checkSyntaxLimits(llvm::MemoryBufferRef source,
                                    MLIRContext *context) {
  if (!isBytecode(source))
    return checkTextLimits(source, context);
  context->allowUnregisteredDialects();
  Block block;
  return readBytecodeWithinLimits(source, block, context);
}

OwningOpRef<ModuleOp> tx::parseWithinLimits(llvm::MemoryBufferRef source,
                                            MLIRContext *context) {
  if (!isBytecode(source)) {
    if (failed(checkTextLimits(source, context)))
      return nullptr;
    // Nearly every op has a `:`, and no weight does.
    constexpr size_t kBytesPerOp = 512;
    if (llvm::Error error =
            checkMemoryMargin(kBytesPerOp * source.getBuffer().count(':'))) {
      emitError(locateFile(source, context), toString(std::move(error)));
      return nullptr;
    }
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source),
                               SMLoc());
    return parseSourceFile<ModuleOp>(sources, context);
  }
  Block block;
  if (failed(readBytecodeWithinLimits(source, block, context)))
    return nullptr;
  OwningOpRef<ModuleOp> module = ModuleOp::create(locateFile(source, context));
  if (llvm::hasSingleElement(block) && isa<ModuleOp>(block.front())) {
    module = cast<ModuleOp>(block.front());
    (*module)->remove();
  } else {
    module->getBody()->getOperations().splice(module->end(),
                                              block.getOperations());
  }
  return succeeded(verify(*module)) ? std::move(module) : nullptr;
}
