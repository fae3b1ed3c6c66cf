#include "tensor-opt/Compiler/Executable.h"

#include "Jit.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Codegen/Passes.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Runtime/Runtime.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tx;

/// The user's own name might be that of a C library function.
constexpr StringLiteral kEntryName = "__tx_entry";

namespace {
/// An argument's or result's type, without its context.
struct ValueType {
  ElementType elementType;
  SmallVector<int64_t> shape;
  std::string spelling;
};
} // namespace

struct Executable::Impl {
  SmallVector<ValueType> inputs;
  SmallVector<ValueType> results;
  JitFunction entry;
};

static LogicalResult describeTypes(func::FuncOp entry, TypeRange types,
                                   SmallVectorImpl<ValueType> &described) {
  for (Type type : types) {
    std::optional<ElementType> elementType = getElementType(type);
    if (!elementType || isa<UnrankedTensorType>(type))
      return entry.emitOpError("cannot take or return ") << type;
    described.push_back({*elementType, {}, llvm::formatv("{0}", type)});
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      described.back().shape.assign(tensor.getShape());
  }
  return success();
}

/// A copy of the module in which `entry` alone is public.
static FailureOr<OwningOpRef<ModuleOp>> isolate(func::FuncOp entry) {
  OwningOpRef<ModuleOp> module = entry->getParentOfType<ModuleOp>().clone();
  for (auto symbol : module->getOps<SymbolOpInterface>())
    symbol.setPrivate();
  SymbolTable symbols(*module);
  auto copy = symbols.lookup<func::FuncOp>(entry.getName());
  if (entry.isExternal() || symbols.lookup(kEntryName) ||
      failed(symbols.rename(copy, kEntryName)))
    return entry.emitOpError("cannot be an entry point");
  copy.setPublic();
  return module;
}

/// Names an op that the pipeline could not lower, as the user wrote it.
static LogicalResult checkLowered(ModuleOp module) {
  Operation *culprit = nullptr;
  module.getBodyRegion().walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A cast is only the trace of the op at fault.
    if (op->getName().getDialectNamespace() != "llvm" &&
        (!culprit || isa<UnrealizedConversionCastOp>(culprit)))
      culprit = op;
  });
  if (culprit)
    return culprit->emitOpError("cannot be compiled for the CPU");
  return success();
}

FailureOr<std::unique_ptr<Executable>> Executable::compile(func::FuncOp entry) {
  auto impl = std::make_unique<Impl>();
  if (failed(describeTypes(entry, entry.getArgumentTypes(), impl->inputs)) ||
      failed(describeTypes(entry, entry.getResultTypes(), impl->results)))
    return failure();
  FailureOr<OwningOpRef<ModuleOp>> module = isolate(entry);
  if (failed(module))
    return failure();

  PassManager manager(entry.getContext());
  manager.addPass(createSymbolDCEPass());
  buildCpuPipeline(manager);
  if (failed(manager.run(**module)) || failed(checkLowered(**module)))
    return failure();
  llvm::Expected<JitFunction> function = compileForHost(**module, kEntryName);
  if (!function)
    return entry.emitError(toString(function.takeError()));
  impl->entry = std::move(*function);
  return std::unique_ptr<Executable>(new Executable(std::move(impl)));
}

Executable::Executable(std::unique_ptr<Impl> impl) : impl(std::move(impl)) {}
Executable::~Executable() = default;

TxEntry Executable::getEntry() const {
  return reinterpret_cast<TxEntry>(impl->entry.address);
}

/// Checks `tensors`, which are the inputs or the outputs as `kind` says.
static llvm::Error toBuffers(StringRef kind, ArrayRef<Tensor> tensors,
                             ArrayRef<ValueType> types,
                             SmallVectorImpl<TxBuffer> &buffers) {
  if (tensors.size() != types.size())
    return llvm::createStringError(llvm::formatv(
        "expected {0} {1}s, but got {2}", types.size(), kind, tensors.size()));
  for (auto [k, tensor, type] : llvm::enumerate(tensors, types)) {
    if (tensor.getElementType() != type.elementType ||
        failed(verifyCompatibleShape(tensor.getShape(), type.shape)))
      return llvm::createStringError(
          llvm::formatv("{0} {1} is {2}, but must be {3}", kind, k,
                        tensor.describeType(), type.spelling));
    buffers.push_back(
        {tensor.getData(), const_cast<int64_t *>(tensor.getShape().data())});
  }
  return llvm::Error::success();
}

llvm::Expected<SmallVector<Tensor>>
Executable::run(runtime::Runtime &runtime, ArrayRef<Tensor> inputs,
                ArrayRef<Tensor> outputs) const {
  SmallVector<TxBuffer, 8> arguments, buffers;
  if (llvm::Error error = toBuffers("input", inputs, impl->inputs, arguments))
    return error;
  SmallVector<SmallVector<int64_t>, 4> shapes;
  if (outputs.empty()) {
    for (const ValueType &type : impl->results)
      shapes.push_back(type.shape);
    for (SmallVector<int64_t> &shape : shapes)
      buffers.push_back({nullptr, shape.data()});
  } else if (llvm::Error error =
                 toBuffers("output", outputs, impl->results, buffers)) {
    return error;
  }

  runtime::CallResult call = runtime.call(getEntry(), arguments, buffers);
  if (call.error)
    return llvm::createStringError(*call.error);
  SmallVector<Tensor> results;
  for (auto [type, buffer, data] :
       llvm::zip_equal(impl->results, buffers, call.outputs))
    results.emplace_back(type.elementType,
                         ArrayRef(buffer.sizes, type.shape.size()),
                         std::move(data));
  return results;
}
