// Calls object code through the JIT.

#include "Executable.h"

#include "Jit.h"
#include "ObjectCode.h"
#include "Runtime/CompiledFunction.h"

#include "tensor-opt/Compiler/Views.h"

using namespace mlir;
using namespace mlir::tx;

struct Executable::Impl {
  ObjectCode code;
  JitFunction entry;
  SmallVector<TxValueInfo> inputs = toViews(code.signature.inputs);
  SmallVector<TxValueInfo> results = toViews(code.signature.results);
  runtime::CompiledFunction function{getName(code.device), entry.address,
                                     inputs, results};
};

FailureOr<std::unique_ptr<Executable>>
Executable::compile(func::FuncOp entry, Device device,
                    const CodeOptions &options) {
  FailureOr<ObjectCode> code = ObjectCode::compile(entry, device, {}, options);
  if (failed(code))
    return failure();
  llvm::Expected<std::unique_ptr<Executable>> loaded = load(std::move(*code));
  if (!loaded)
    return entry.emitError(toString(loaded.takeError()));
  return std::move(*loaded);
}

llvm::Expected<std::unique_ptr<Executable>> Executable::load(ObjectCode code) {
  llvm::Expected<JitFunction> function =
      loadObjects(code.objects, code.weights.getBytes().data(), kEntrySymbol);
  if (!function)
    return function.takeError();
  auto impl = std::make_unique<Impl>(std::move(code), std::move(*function));
  return std::unique_ptr<Executable>(new Executable(std::move(impl)));
}

Executable::Executable(std::unique_ptr<Impl> impl) : impl(std::move(impl)) {}
Executable::~Executable() = default;

TxEntry Executable::getEntry() const { return impl->entry.address; }

const ObjectCode &Executable::getCode() const { return impl->code; }

llvm::Expected<SmallVector<Tensor>>
Executable::run(runtime::Runtime &runtime, ArrayRef<TxTensor> inputs,
                ArrayRef<TxTensor> outputs,
                const TxPlacement &placement) const {
  runtime::CompiledFunction::Outcome outcome =
      impl->function.call(runtime, placement, inputs, outputs);
  if (outcome.error)
    return toError(outcome.error);
  SmallVector<Tensor> results;
  ArrayRef<int64_t> sizes = outcome.sizes;
  for (auto [info, data] : llvm::zip_equal(impl->results, outcome.outputs)) {
    results.emplace_back(static_cast<ElementType>(info.elementType),
                         sizes.take_front(info.rank), std::move(data));
    sizes = sizes.drop_front(info.rank);
  }
  return results;
}
