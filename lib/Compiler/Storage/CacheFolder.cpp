// Renames drafts into place, and evicts by the time of the last use. LLVM's own
// cache maps entries that may shrink, and ends the process on some failures.

#include "CacheFolder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"

#include <chrono>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>
#include <vector>

namespace mlir::tx {

using llvm::StringRef;
using Clock = std::chrono::system_clock;
namespace fs = llvm::sys::fs;

/// Files of any other name are not ours, and stay.
static constexpr llvm::StringLiteral kEntrySuffix = ".txcode";
static constexpr llvm::StringLiteral kDraftSuffix = ".txdraft";
/// Each write looks at all entries.
static constexpr size_t kMaxEntries = 10000;
/// The writer of an older draft was killed.
static constexpr std::chrono::minutes kDraftLifetime(10);

static std::string getEntryPath(const CacheOptions &cache, StringRef key) {
  return (cache.folder + "/" + key + kEntrySuffix).str();
}

/// The file system's own times are coarse, and it may record no reads.
static void markUsed(int descriptor) {
  std::ignore = fs::setLastAccessAndModificationTime(descriptor, Clock::now());
}

std::unique_ptr<llvm::MemoryBuffer> readCacheEntry(const CacheOptions &cache,
                                                   StringRef key) {
  std::string path = getEntryPath(cache, key);
  int descriptor =
      open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0)
    return nullptr;
  llvm::scope_exit closeFile([&] { close(descriptor); });
  fs::file_status status;
  if (fs::status(descriptor, status) || !fs::is_regular_file(status) ||
      status.getUser() != geteuid() ||
      (status.permissions() & (fs::group_write | fs::others_write)) ||
      status.getSize() > cache.maxBytes)
    return nullptr;
  auto entry = llvm::MemoryBuffer::getOpenFile(
      descriptor, path, status.getSize(), /*RequiresNullTerminator=*/true,
      /*IsVolatile=*/true);
  if (!entry)
    return nullptr;
  markUsed(descriptor);
  return std::move(*entry);
}

/// A reader keeps a file that it has open, and a writer whose draft is removed
/// adds no entry.
static void evict(const CacheOptions &cache) {
  struct File {
    llvm::sys::TimePoint<> used;
    uint64_t size;
    std::string path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator it(cache.folder, error, false), end;
       !error && it != end; it.increment(error)) {
    bool isDraft = StringRef(it->path()).ends_with(kDraftSuffix);
    if (!isDraft && !StringRef(it->path()).ends_with(kEntrySuffix))
      continue;
    llvm::ErrorOr<fs::basic_file_status> status = it->status();
    if (!status || status->getUser() != geteuid())
      continue;
    File file{status->getLastModificationTime(), status->getSize(), it->path()};
    if (isDraft ? file.used + kDraftLifetime < Clock::now()
                : file.size > cache.maxBytes)
      std::ignore = fs::remove(file.path);
    else if (file.size <= cache.maxBytes)
      files.push_back(std::move(file));
  }

  llvm::sort(files,
             [](const File &a, const File &b) { return a.used > b.used; });
  uint64_t total = 0;
  for (auto [newerCount, file] : llvm::enumerate(files)) {
    total += file.size;
    if (total > cache.maxBytes || newerCount >= kMaxEntries)
      std::ignore = fs::remove(file.path);
  }
}

/// Closes `descriptor`, and says whether the draft is whole and may be kept.
static bool fillDraft(int descriptor, uint64_t maxBytes,
                      llvm::function_ref<void(llvm::raw_ostream &)> write) {
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  write(os);
  os.flush();
  bool fits = os.tell() <= maxBytes;
  markUsed(descriptor);
  os.close();
  bool isWhole = !os.has_error();
  os.clear_error();
  return fits && isWhole;
}

void writeCacheEntry(const CacheOptions &cache, StringRef key,
                     llvm::function_ref<void(llvm::raw_ostream &)> write) {
  if (fs::create_directories(cache.folder, /*IgnoreExisting=*/true,
                             fs::owner_all))
    return;
  // Only its owner may read or write such a file.
  std::string draft = (cache.folder + "/XXXXXX" + kDraftSuffix).str();
  int descriptor = mkostemps(draft.data(), kDraftSuffix.size(), O_CLOEXEC);
  if (descriptor >= 0 && (!fillDraft(descriptor, cache.maxBytes, write) ||
                          fs::rename(draft, getEntryPath(cache, key))))
    std::ignore = fs::remove(draft);
  evict(cache);
}

} // namespace mlir::tx
