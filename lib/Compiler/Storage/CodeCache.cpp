// Makes the keys of the cache, and checks its entries.

#include "CodeCache.h"

#include "Archive.h"
#include "CacheFolder.h"
#include "Origin.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"

namespace mlir::tx {

template <typename... Ts>
static std::string hashValues(const Ts &...values) {
  llvm::BLAKE3 hasher;
  Encoder([&](StringRef bytes) { hasher.update(bytes); }).write(values...);
  return llvm::toHex(hasher.final(), /*LowerCase=*/true);
}

/// Only the ops of MLIR text report their errors under the source's name.
static Source dropUnusedName(Source source) {
  if (source.format != SourceFormat::Mlir || isBytecode(*source.buffer))
    source.buffer = llvm::MemoryBuffer::getMemBuffer(
        source.buffer->getBuffer(), "", /*RequiresNullTerminator=*/false);
  return source;
}

CodeCache::CodeCache(const Source &source, const ModelOptions &options)
    : cache(options.cache) {
  // Remarks and profiles come only from compiling, and an unread file cannot be
  // hashed.
  if (!cache.folder.empty() && options.device != Device::Interpreter &&
      !options.remarks.handler && !options.isProfiled &&
      Origin::getCurrent().isThisBuild() &&
      !llvm::is_contained(llvm::make_second_range(source.externalFiles),
                          nullptr))
    sourceHash = hashValues(dropUnusedName(source));
}

std::string CodeCache::getKey(const CompileOptions &options) const {
  const auto &[build, triple, cpu, features] = Origin::getCurrent();
  return hashValues(sourceHash, options, options.device, build, triple, cpu,
                    features);
}

std::optional<ObjectCode> CodeCache::find(const CompileOptions &options) const {
  if (sourceHash.empty())
    return std::nullopt;
  std::string key = getKey(options);
  std::unique_ptr<llvm::MemoryBuffer> entry = readCacheEntry(cache, key);
  if (!entry)
    return std::nullopt;
  std::optional<Decoder> decoder =
      llvm::expectedToOptional(Decoder::open(entry->getBuffer()));
  if (!decoder || decoder->getKind() != ArchiveKind::CacheEntry)
    return std::nullopt;
  // The file may be another entry under this one's name.
  StringRef storedKey;
  decoder->read(storedKey);
  if (storedKey != key)
    return std::nullopt;
  ObjectCode code = {};
  decoder->read(code);
  if (llvm::errorToBool(decoder->check()))
    return std::nullopt;
  return code;
}

void CodeCache::insert(const CompileOptions &options,
                       const ObjectCode &code) const {
  if (sourceHash.empty())
    return;
  std::string key = getKey(options);
  writeCacheEntry(cache, key, [&](raw_ostream &os) {
    writeArchive([&](StringRef bytes) { os << bytes; }, ArchiveKind::CacheEntry,
                 [&](Encoder &encoder) { encoder.write(key, code); });
  });
}

} // namespace mlir::tx
