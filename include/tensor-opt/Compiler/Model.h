// A model that is ready to be called: what tensor-run and the C API share.

#ifndef TENSOR_OPT_COMPILER_MODEL_H
#define TENSOR_OPT_COMPILER_MODEL_H

#include "tensor-opt/Compiler/LoadModel.h"

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

namespace mlir::tx {

namespace runtime {
class Runtime;
} // namespace runtime
class Variant;

enum class Device : uint8_t { Cpu, Interpreter };

llvm::Expected<Device> parseDevice(StringRef name);

struct ModelOptions : LoadOptions {
  static constexpr unsigned kMaxThreads = 1024;

  Device device = Device::Cpu;
  /// Counts the caller; 0 takes every CPU that the process may use.
  unsigned threads = 0;
};

/// Where an input decides a rank or an axis, or its own rank is unknown, a
/// model has no one program. It then compiles a variant for just those ranks,
/// shapes or values of a call's inputs. Safe to use from several threads, and
/// in the child of a fork.
class Model {
public:
  /// The least recently used variant beyond these is dropped.
  static constexpr size_t kMaxVariants = 32;

  /// Reports what is unsupported even if the model must wait for its inputs.
  static llvm::Expected<std::unique_ptr<Model>> compile(Source source,
                                                        ModelOptions options);
  ~Model();

  ArrayRef<ValueInfo> getInputs() const { return inputs; }
  /// Absent if they depend on the variant.
  std::optional<ArrayRef<ValueInfo>> getResults() const;
  unsigned getThreadCount() const;
  /// How many variants have been compiled so far.
  uint64_t getCompileCount() const { return compileCount; }

  /// Compiles what `run` needs for these inputs, and counts its results.
  llvm::Expected<size_t> prepare(ArrayRef<Tensor> values);

  /// Each result has memory of its own, which may outlive the model.
  llvm::Expected<SmallVector<Tensor>> run(ArrayRef<Tensor> values);

  /// Computes the results in `outputs`, which must have their types and shapes,
  /// and overlap neither an input nor each other. A dynamic size is checked
  /// last; after that error, or one of an op, their elements are unspecified.
  llvm::Error runInto(ArrayRef<Tensor> values, ArrayRef<Tensor> outputs);

private:
  using VariantPtr = std::shared_ptr<const Variant>;

  Model(Source source, ModelOptions options);
  llvm::Expected<VariantPtr> select(ArrayRef<Tensor> values);
  VariantPtr findVariant(ArrayRef<Tensor> values);
  llvm::Expected<VariantPtr> addVariant(ArrayRef<Tensor> values);

  Source source;
  ModelOptions options;
  std::shared_ptr<runtime::Runtime> runtime;
  std::vector<ValueInfo> inputs;
  std::atomic<uint64_t> compileCount = 0;

  /// Serves every call, unless the import had `demands`.
  VariantPtr only;
  InputDemands demands;
  /// Held while compiling, so that calls do not compile one variant twice.
  std::mutex compileMutex;
  std::mutex variantsMutex;
  /// The most recently used is first.
  std::list<VariantPtr> variants;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_MODEL_H
