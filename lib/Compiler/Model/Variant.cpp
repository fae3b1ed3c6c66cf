// Imports, compiles and runs a model under assumptions about its inputs.

#include "Variant.h"

#include "Compiler/Code/Executable.h"
#include "Compiler/Load/Session.h"
#include "Compiler/Support/FloatModeGuard.h"
#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/Interruptible.h"
#include "Compiler/Support/Progress.h"
#include "Runtime/Arguments.h"

#include "mlir/IR/TypeUtilities.h"
#include "tensor-opt/Compiler/Memory.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>

namespace mlir::tx {

bool Assumption::holds(const TxTensor &input) const {
  ArrayRef<int64_t> sizes(input.sizes, input.rank);
  if (shape && failed(verifyCompatibleShape(sizes, *shape)))
    return false;
  return !value ||
         (!input.isOnDevice && value->getShape() == sizes &&
          std::equal(value->getData(), value->getData() + value->getNumBytes(),
                     static_cast<const std::byte *>(input.data)));
}

Variant::Variant() = default;

Variant::~Variant() {
  ForkGuard guard;
  dropIr();
}

void Variant::dropIr() {
  model.entry = nullptr;
  model.module = nullptr;
  session.reset();
}

llvm::Expected<std::shared_ptr<const Variant>>
Variant::compile(const Source &source, const ModelOptions &options,
                 ArrayRef<Assumption> assumptions) {
  ForkGuard guard;
  FloatModeGuard floatMode;
  if (options.isProfiled && options.device != Device::Cpu)
    return llvm::createStringError(
        "only kernels for the CPU can be profiled, not those of the device " +
        Twine(getName(options.device)));
  Progress progress(source.getName(), options);
  std::shared_ptr<Variant> variant(new Variant);
  variant->assumptions = assumptions;
  variant->session = std::make_unique<Session>(source.getName());
  if (llvm::Error error = variant->session->showRemarks(options.remarks))
    return error;
  FailureOr<LoadedModel> model =
      loadModel(source, variant->session->getContext(), options);
  if (failed(model))
    return variant->session->getError();
  variant->model = std::move(*model);
  if (options.device == Device::Interpreter)
    return variant;

  variant->session->useThreads(*variant->model.module, options.threads);
  FailureOr<std::unique_ptr<Executable>> executable = Executable::compile(
      variant->model.entry, options.device,
      {options.isProfiled, &progress, /*mayFreeBlobs=*/true});
  if (failed(executable))
    return variant->session->getError();
  variant->executable = std::move(*executable);
  variant->dropIr();
  return variant;
}

llvm::Expected<std::shared_ptr<const Variant>>
Variant::load(ObjectCode code, ArrayRef<Assumption> assumptions) {
  ForkGuard guard;
  std::shared_ptr<Variant> variant(new Variant);
  variant->assumptions = assumptions;
  variant->model.signature = code.signature;
  if (llvm::Error error =
          Executable::load(std::move(code)).moveInto(variant->executable))
    return error;
  return variant;
}

bool Variant::accepts(ArrayRef<TxTensor> inputs) const {
  return llvm::all_of_zip(
      assumptions, inputs,
      [](const Assumption &assumption, const TxTensor &input) {
        return assumption.holds(input);
      });
}

/// Checks the dynamic sizes.
static llvm::Error copyToOutputs(ArrayRef<Tensor> results,
                                 ArrayRef<TxTensor> outputs) {
  for (auto [k, result, view] : llvm::enumerate(results, outputs)) {
    Tensor output = fromView(view);
    if (output.getShape() != result.getShape())
      return llvm::createStringError(llvm::formatv(
          "output {0}: its shape is [{1}], but the result's is [{2}]", k,
          llvm::iterator_range(output.getShape()),
          llvm::iterator_range(result.getShape())));
    std::copy_n(result.getData(), result.getNumBytes(), output.getData());
  }
  return llvm::Error::success();
}

llvm::Expected<SmallVector<Tensor>>
Variant::runInterpreter(ArrayRef<TxTensor> inputs,
                        ArrayRef<TxTensor> outputs) const {
  // A size that was assumed of one input may have spread to others.
  if (llvm::Error error = toError(
          runtime::checkInputs(toViews(model.signature.inputs), inputs)))
    return error;
  auto arguments = llvm::map_to_vector(
      inputs, [](const TxTensor &input) { return fromView(input); });
  ForkGuard guard;
  auto lock = lockInterruptibly(sessionMutex);
  if (!lock)
    return lock.takeError();
  llvm::Expected<SmallVector<Tensor>> results =
      interpret(model.entry, arguments);
  if (!results)
    return results;
  if (!outputs.empty()) {
    if (llvm::Error error = copyToOutputs(*results, outputs))
      return error;
    return results;
  }
  // The interpreter's results may share memory with inputs and with each other.
  for (Tensor &result : *results)
    if (llvm::Error error = copyTensor(result).moveInto(result))
      return error;
  return results;
}

llvm::Expected<SmallVector<Tensor>>
Variant::run(runtime::Runtime &runtime, ArrayRef<TxTensor> inputs,
             ArrayRef<TxTensor> outputs, const TxPlacement &placement) const {
  SmallVector<TxTensor, 8> unbound;
  if (!assumptions.empty()) {
    for (auto [assumption, input] : llvm::zip_equal(assumptions, inputs))
      if (!assumption.value)
        unbound.push_back(input);
    inputs = unbound;
  }
  if (executable)
    return executable->run(runtime, inputs, outputs, placement);
  if (llvm::Error error = toError(runtime::checkPlacement(
          getName(Device::Interpreter), placement, inputs, outputs)))
    return error;
  return runInterpreter(inputs, outputs);
}

} // namespace mlir::tx
