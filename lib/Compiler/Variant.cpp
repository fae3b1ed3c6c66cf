// Imports, compiles and runs a model under assumptions about its inputs.

#include "Variant.h"

#include "ForkGuard.h"
#include "Outputs.h"
#include "Session.h"

#include "mlir/IR/TypeUtilities.h"
#include "tensor-opt/Compiler/Executable.h"
#include "tensor-opt/Compiler/Memory.h"
#include "tensor-opt/Interpreter/Interpreter.h"

#include <algorithm>

namespace mlir::tx {

bool Assumption::holds(const Tensor &input) const {
  if (shape && failed(verifyCompatibleShape(input.getShape(), *shape)))
    return false;
  return !value ||
         (value->getShape() == input.getShape() &&
          std::equal(input.getData(), input.getData() + input.getNumBytes(),
                     value->getData()));
}

Variant::Variant() = default;

Variant::~Variant() {
  ForkGuard guard;
  dropIr();
  executable.reset();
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
  std::shared_ptr<Variant> variant(new Variant);
  variant->assumptions = assumptions;
  variant->session = std::make_unique<Session>(source.getName());
  FailureOr<LoadedModel> model =
      loadModel(source, variant->session->getContext(), options);
  if (failed(model))
    return variant->session->getError();
  variant->model = std::move(*model);
  if (options.device == Device::Interpreter)
    return variant;

  FailureOr<std::unique_ptr<Executable>> executable =
      Executable::compile(variant->model.entry);
  if (failed(executable))
    return variant->session->getError();
  variant->executable = std::move(*executable);
  variant->dropIr();
  return variant;
}

bool Variant::accepts(ArrayRef<Tensor> inputs) const {
  return llvm::all_of_zip(
      assumptions, inputs,
      [](const Assumption &assumption, const Tensor &input) {
        return assumption.holds(input);
      });
}

llvm::Expected<SmallVector<Tensor>>
Variant::runInterpreter(ArrayRef<Tensor> arguments,
                        ArrayRef<Tensor> outputs) const {
  ForkGuard guard;
  std::scoped_lock lock(sessionMutex);
  llvm::Expected<SmallVector<Tensor>> results =
      interpret(model.entry, arguments);
  if (!results)
    return results;
  if (!outputs.empty()) {
    if (llvm::Error error = copyToOutputs(*results, outputs))
      return error;
    return SmallVector<Tensor>(outputs);
  }
  // The interpreter's results may share memory with inputs and with each other.
  for (Tensor &result : *results)
    if (llvm::Error error = copyTensor(result).moveInto(result))
      return error;
  return results;
}

llvm::Expected<SmallVector<Tensor>>
Variant::run(runtime::Runtime &runtime, ArrayRef<Tensor> inputs,
             ArrayRef<Tensor> outputs) const {
  SmallVector<Tensor> unbound;
  if (!assumptions.empty()) {
    for (auto [assumption, input] : llvm::zip_equal(assumptions, inputs))
      if (!assumption.value)
        unbound.push_back(input);
    // A size that was assumed of one input may have spread to others.
    for (auto [info, input] : llvm::zip_equal(model.inputs, unbound))
      if (llvm::Error error = checkInput(info, input))
        return error;
    inputs = unbound;
  }
  return executable ? executable->run(runtime, inputs, outputs)
                    : runInterpreter(inputs, outputs);
}

} // namespace mlir::tx
