// Compiled code on disk, under a hash of all that it depends on.

#ifndef TENSOR_OPT_LIB_COMPILER_STORAGE_CODECACHE_H
#define TENSOR_OPT_LIB_COMPILER_STORAGE_CODECACHE_H

#include "Compiler/Code/ObjectCode.h"

#include "tensor-opt/Compiler/Model.h"

#include <optional>
#include <string>

namespace mlir::tx {

/// The entries of one source. Whatever goes wrong is a miss.
class CodeCache {
public:
  /// Hashes `source` once for all its variants, unless `options` have no use
  /// for a cache.
  CodeCache(const Source &source, const ModelOptions &options);

  std::optional<ObjectCode> find(const CompileOptions &options) const;
  void insert(const CompileOptions &options, const ObjectCode &code) const;

private:
  std::string getKey(const CompileOptions &options) const;

  CacheOptions cache;
  /// Empty if nothing is cached.
  std::string sourceHash;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_STORAGE_CODECACHE_H
