// One import of a model, ready to run on its device.

#ifndef TENSOR_OPT_LIB_COMPILER_MODEL_VARIANT_H
#define TENSOR_OPT_LIB_COMPILER_MODEL_VARIANT_H

#include "Compiler/Code/ObjectCode.h"

#include "tensor-opt/Compiler/Model.h"

#include <mutex>

namespace mlir::tx {

class Executable;
class Session;

/// What a variant takes for granted about one input of its model.
struct Assumption {
  /// Knows nothing of elements that are on a device.
  bool holds(const TxTensor &input) const;

  /// All dynamic if only the rank matters.
  std::optional<SmallVector<int64_t>> shape;
  /// The variant then has a constant in place of the input.
  std::optional<Tensor> value;
};

/// Must not be destroyed under a `ForkGuard` once it has run.
class Variant {
public:
  /// `assumptions` has one entry for each input of the model, or none at all.
  /// `options` must pin and bind accordingly.
  static llvm::Expected<std::shared_ptr<const Variant>>
  compile(const Source &source, const ModelOptions &options,
          ArrayRef<Assumption> assumptions = {});
  /// The same from the code of such a variant.
  static llvm::Expected<std::shared_ptr<const Variant>>
  load(ObjectCode code, ArrayRef<Assumption> assumptions);
  ~Variant();

  ArrayRef<Assumption> getAssumptions() const { return assumptions; }
  const Signature &getSignature() const { return model.signature; }
  /// Null for the interpreter.
  const Executable *getExecutable() const { return executable.get(); }

  /// Both take all the inputs of the model, checked against its signature.
  /// So are the `outputs`, if there are any.
  bool accepts(ArrayRef<TxTensor> inputs) const;
  llvm::Expected<SmallVector<Tensor>> run(runtime::Runtime &runtime,
                                          ArrayRef<TxTensor> inputs,
                                          ArrayRef<TxTensor> outputs,
                                          const TxPlacement &placement) const;

private:
  Variant();
  void dropIr();
  llvm::Expected<SmallVector<Tensor>>
  runInterpreter(ArrayRef<TxTensor> inputs, ArrayRef<TxTensor> outputs) const;

  std::vector<Assumption> assumptions;
  /// Either the executable is left, or the session and the model's IR.
  std::unique_ptr<Executable> executable;
  std::unique_ptr<Session> session;
  mutable std::timed_mutex sessionMutex;
  LoadedModel model;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_MODEL_VARIANT_H
