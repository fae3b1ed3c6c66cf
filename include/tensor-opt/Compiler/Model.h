// A model that is ready to be called: what tensor-run and the C API share.

#ifndef TENSOR_OPT_COMPILER_MODEL_H
#define TENSOR_OPT_COMPILER_MODEL_H

#include "tensor-opt-c/Tensor.h"
#include "tensor-opt/Codegen/Cpu/Target.h"
#include "tensor-opt/Compiler/CacheOptions.h"
#include "tensor-opt/Compiler/CompileOptions.h"

#include <functional>
#include <memory>

namespace mlir::tx {

namespace runtime {
class Runtime;
} // namespace runtime

struct ModelOptions : CompileOptions {
  CacheOptions cache;
  /// Has the kernels report to a `Profile`. Such a model is for the CPU, and is
  /// neither cached nor saved.
  bool isProfiled = false;
};

/// Safe to use from several threads, and in the child of a fork. The tensors of
/// a call must be as `borrowTensor` and `borrowOutput` leave them.
class Model {
public:
  /// Where an input decides a rank or an axis, or its own rank is unknown, a
  /// model has no one program. It then specializes: it compiles a variant for
  /// just those ranks, shapes or values of a call's inputs. What is unsupported
  /// is reported here all the same.
  static llvm::Expected<std::unique_ptr<Model>> compile(Source source,
                                                        ModelOptions options);

  /// Opens a library of `tensor-opt-c/Library.h`. The file may change
  /// afterwards.
  static llvm::Expected<std::unique_ptr<Model>> load(StringRef path,
                                                     unsigned threads = 0);

  /// Reads what `serialize` wrote, and so runs its code. A model that has its
  /// program is compiled again if its code is from another build, or needs
  /// another CPU. Of `settings`, only the threads, the cache and the progress
  /// count.
  static llvm::Expected<std::unique_ptr<Model>>
  deserialize(StringRef bytes, const ModelOptions &settings);

  virtual ~Model();

  Device getDevice() const { return device; }
  unsigned getThreadCount() const;
  virtual ArrayRef<ValueInfo> getInputs() const = 0;
  /// Absent if they depend on the variant.
  virtual std::optional<ArrayRef<ValueInfo>> getResults() const = 0;
  /// How many variants have been compiled so far. One from the cache has not.
  virtual uint64_t getCompileCount() const = 0;

  /// Compiles what `run` needs for these inputs, and counts its results.
  virtual llvm::Expected<size_t> prepare(ArrayRef<TxTensor> inputs,
                                         const TxPlacement &placement) = 0;

  /// Each result has memory of its own, which may outlive the model. It is on
  /// the device if the placement says so.
  virtual llvm::Expected<SmallVector<Tensor>>
  run(ArrayRef<TxTensor> inputs, const TxPlacement &placement) = 0;

  /// Computes the results in `outputs`, which must have their types and shapes,
  /// and overlap neither an input nor each other. A dynamic size is checked
  /// last; after that error, or one of an op, their elements are unspecified.
  virtual llvm::Error runInto(ArrayRef<TxTensor> inputs,
                              ArrayRef<TxTensor> outputs,
                              const TxPlacement &placement) = 0;

  /// `runtime::shareCudaResult` for this model's results. It is valid as long
  /// as one of them is.
  using ResultSharer = std::function<llvm::Error(
      const TxPlacement &placement, const void *data, void *consumer)>;
  virtual ResultSharer getResultSharer() const = 0;

  /// Writes what `load` opens. A failure changes no file. Only for another
  /// `cpu` than the host does it compile again, which a loaded model cannot.
  llvm::Error save(StringRef path, const CpuTarget &cpu = {}) const;

  /// Gives `sink` the pieces of an archive that needs no other file: the
  /// program and the variants so far, or else the library.
  virtual void serialize(function_ref<void(StringRef)> sink) const;

protected:
  Model(Device device, std::shared_ptr<runtime::Runtime> runtime);

  /// Models share their threads and idle memory: a program may have hundreds.
  static llvm::Expected<std::shared_ptr<runtime::Runtime>>
  getSharedRuntime(unsigned threads);

  runtime::Runtime &getRuntime() const { return *runtime; }

private:
  /// `load`, whose messages begin with `name`.
  static llvm::Expected<std::unique_ptr<Model>>
  loadAs(StringRef name, StringRef path, unsigned threads);

  virtual llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  getLibrary(const CpuTarget &cpu) const = 0;

  Device device;
  std::shared_ptr<runtime::Runtime> runtime;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_MODEL_H
