// A model that has its program, and the variants that were made of it.

#ifndef TENSOR_OPT_LIB_COMPILER_MODEL_COMPILEDMODEL_H
#define TENSOR_OPT_LIB_COMPILER_MODEL_COMPILEDMODEL_H

#include "Compiler/Storage/CodeCache.h"
#include "SourceFile.h"
#include "Variant.h"

#include "tensor-opt/Compiler/Model.h"
#include "tensor-opt/Compiler/Views.h"
#include "llvm/ADT/SmallBitVector.h"

#include <atomic>
#include <future>
#include <list>
#include <mutex>

namespace mlir::tx {

class Decoder;

class CompiledModel : public Model {
public:
  /// The least recently used variant beyond these is dropped.
  static constexpr size_t kMaxVariants = 32;

  /// Reads no file but the cache's, if `source` has its external files.
  static llvm::Expected<std::unique_ptr<Model>> create(Source source,
                                                       ModelOptions options);
  /// Reads what `serialize` wrote, and takes the threads and the cache from
  /// `settings`.
  static llvm::Expected<std::unique_ptr<Model>>
  restore(Decoder &decoder, const ModelOptions &settings);

  ArrayRef<ValueInfo> getInputs() const override { return inputs; }
  std::optional<ArrayRef<ValueInfo>> getResults() const override;
  uint64_t getCompileCount() const override { return compileCount; }
  llvm::Expected<size_t> prepare(ArrayRef<TxTensor> values,
                                 const TxPlacement &placement) override;
  llvm::Expected<SmallVector<Tensor>>
  run(ArrayRef<TxTensor> values, const TxPlacement &placement) override;
  llvm::Error runInto(ArrayRef<TxTensor> values, ArrayRef<TxTensor> outputs,
                      const TxPlacement &placement) override;
  ResultSharer getResultSharer() const override;
  void serialize(function_ref<void(StringRef)> sink) const override;

private:
  using VariantPtr = std::shared_ptr<const Variant>;

  CompiledModel(std::shared_ptr<runtime::Runtime> runtime, Source source,
                ModelOptions options);
  /// A model that one of the next two must complete.
  static llvm::Expected<std::unique_ptr<CompiledModel>>
  createEmpty(Source source, ModelOptions options);
  void setOnlyVariant(VariantPtr variant);
  void setDemands(InputDemands found);

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  getLibrary(const CpuTarget &cpu) const override;
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  compileLibrary(const CpuTarget &cpu) const;
  llvm::Expected<VariantPtr> select(ArrayRef<TxTensor> values,
                                    const TxPlacement &placement);
  llvm::SmallBitVector getReadInputs();
  llvm::Expected<VariantPtr> findOrAddVariant(ArrayRef<TxTensor> values);
  VariantPtr findVariant(ArrayRef<TxTensor> values);
  llvm::Expected<VariantPtr> specialize(ArrayRef<TxTensor> values);
  /// The options, with the inputs pinned and bound as is assumed.
  ModelOptions assume(ArrayRef<Assumption> assumptions) const;
  /// From the cache, or else by compiling. A failure may leave `further`.
  llvm::Expected<VariantPtr> makeVariant(ArrayRef<Assumption> assumptions,
                                         InputDemands &further);
  llvm::Expected<VariantPtr> restoreVariant(Decoder &decoder);
  /// Leaves a large model with only what running it needs.
  void shedMemory() const;
  void takeSourceFile();

  /// For further variants, and for a machine that cannot run these.
  Source source;
  /// Null unless the source is large. Set before the model is shared.
  std::shared_ptr<SourceFile> sourceFile;
  /// The two above, once the file is written beside the first compilation.
  std::future<std::pair<Source, std::shared_ptr<SourceFile>>> writing;
  ModelOptions options;
  /// Made on demand, since a restored model may never need the source's hash.
  std::optional<CodeCache> cache;
  std::vector<ValueInfo> inputs;
  SmallVector<TxValueInfo> inputViews;
  std::atomic<uint64_t> compileCount = 0;
  /// Serves every call, unless the import had `demands`.
  VariantPtr only;

  InputDemands demands;
  /// Held while compiling, so that calls do not compile one variant twice.
  std::timed_mutex compileMutex;
  mutable std::mutex variantsMutex;
  /// The most recently used is first.
  std::list<VariantPtr> variants;
  /// Those that were on a device when a variant needed their values.
  llvm::SmallBitVector readInputs;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_MODEL_COMPILEDMODEL_H
