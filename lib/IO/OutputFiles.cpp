// Writes drafts beside the files, and renames them.

#include "tensor-opt/IO/OutputFiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <random>
#include <vector>

using namespace llvm;

namespace mlir::tx {

static Error atPath(StringRef path, Error error) {
  return createStringError(path + ": " + toString(std::move(error)));
}

static Error checkFilePath(StringRef path, StringSet<> &taken) {
  if (sys::fs::exists(path) && !sys::fs::is_regular_file(path))
    return createStringError("exists, and is not a regular file");
  StringRef folder = sys::path::parent_path(path);
  SmallString<128> resolved;
  if (std::error_code code =
          sys::fs::real_path(folder.empty() ? "." : folder, resolved))
    return createStringError("cannot open its folder: " + code.message());
  sys::path::append(resolved, sys::path::filename(path));
  if (!taken.insert(resolved).second)
    return createStringError("is given for two outputs");
  return Error::success();
}

Error checkFilePaths(ArrayRef<std::string> paths) {
  StringSet<> taken;
  for (StringRef path : paths)
    if (Error error = checkFilePath(path, taken))
      return atPath(path, std::move(error));
  return Error::success();
}

/// Adds a new file beside `path` to `drafts`.
static Error writeDraft(StringRef path,
                        function_ref<Error(raw_ostream &)> write,
                        SignalHandling signals,
                        std::vector<std::string> &drafts) {
  // LLVM's random numbers would repeat in the children of a fork.
  SmallString<128> name(sys::path::parent_path(path));
  sys::path::append(name, ".tensor-opt-" + utohexstr(std::random_device()()));
  int descriptor;
  if (std::error_code code =
          sys::fs::openFileForWrite(name, descriptor, sys::fs::CD_CreateNew))
    return errorCodeToError(code);
  drafts.emplace_back(name);
  if (signals == SignalHandling::RemoveDrafts)
    sys::RemoveFileOnSignal(name);
  raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  Error error = write(os);
  os.close();
  std::error_code code = os.error();
  os.clear_error();
  return error ? std::move(error) : errorCodeToError(code);
}

Error writeFiles(ArrayRef<std::string> paths,
                 function_ref<Error(size_t, raw_ostream &)> write,
                 SignalHandling signals) {
  if (Error error = checkFilePaths(paths))
    return error;
  std::vector<std::string> drafts;
  scope_exit removeDrafts([&] {
    for (const std::string &draft : drafts)
      std::ignore = sys::fs::remove(draft);
  });
  for (size_t k = 0; k < paths.size(); ++k)
    if (Error error = writeDraft(
            paths[k], [&](raw_ostream &os) { return write(k, os); }, signals,
            drafts))
      return atPath(paths[k], std::move(error));
  for (auto [path, draft] : zip_equal(paths, drafts))
    if (std::error_code code = sys::fs::rename(draft, path))
      return atPath(path, errorCodeToError(code));
  return Error::success();
}

} // namespace mlir::tx
