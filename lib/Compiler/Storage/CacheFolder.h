// A bounded folder of files, which processes share without a lock.

#ifndef TENSOR_OPT_LIB_COMPILER_STORAGE_CACHEFOLDER_H
#define TENSOR_OPT_LIB_COMPILER_STORAGE_CACHEFOLDER_H

#include "tensor-opt/Compiler/CacheOptions.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>

namespace mlir::tx {

/// Null unless there is an entry that only this user can have written. It then
/// counts as used.
std::unique_ptr<llvm::MemoryBuffer> readCacheEntry(const CacheOptions &cache,
                                                   llvm::StringRef key);

/// Adds or replaces an entry in one step, and evicts others. A failure only
/// leaves the entry out.
void writeCacheEntry(const CacheOptions &cache, llvm::StringRef key,
                     llvm::function_ref<void(llvm::raw_ostream &)> write);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_STORAGE_CACHEFOLDER_H
