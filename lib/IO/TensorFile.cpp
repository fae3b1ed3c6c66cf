// Picks a file's codec, and writes several files as one step.

#include "tensor-opt/IO/TensorFile.h"

#include "tensor-opt/IO/Npy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/ToolOutputFile.h"

#include <array>
#include <deque>

using namespace llvm;

namespace mlir::tx {

namespace {
struct Format {
  StringLiteral extension;
  Expected<Tensor> (*decode)(StringRef, const ImageTarget &);
  Error (*encode)(const Tensor &, raw_ostream &);
};
} // namespace

static constexpr std::array<Format, 4> kFormats = {
    {{".npy",
      [](StringRef bytes, const ImageTarget &) { return decodeNpy(bytes); },
      encodeNpy},
     {".png", decodeImage, encodePng},
     {".jpg", decodeImage, encodeJpeg},
     {".jpeg", decodeImage, encodeJpeg}}};

static Error inFile(StringRef path, Error error) {
  return createStringError(path + ": " + toString(std::move(error)));
}

static Expected<Format> findFormat(StringRef path) {
  for (const Format &format : kFormats)
    if (path.ends_with_insensitive(format.extension))
      return format;
  return createStringError(
      "unknown kind of file: expected .npy, .png, .jpg or .jpeg");
}

static Expected<Tensor> read(StringRef path, const ImageTarget &target) {
  Expected<Format> format = findFormat(path);
  if (!format)
    return format.takeError();
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    return errorCodeToError(buffer.getError());
  return format->decode((*buffer)->getBuffer(), target);
}

Expected<Tensor> readTensorFile(StringRef path, const ImageTarget &target) {
  Expected<Tensor> tensor = read(path, target);
  if (!tensor)
    return inFile(path, tensor.takeError());
  return tensor;
}

static Error checkOutputPath(StringRef path, StringSet<> &taken) {
  if (Error error = findFormat(path).takeError())
    return error;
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

Error checkOutputPaths(ArrayRef<std::string> paths) {
  StringSet<> taken;
  for (StringRef path : paths)
    if (Error error = checkOutputPath(path, taken))
      return inFile(path, std::move(error));
  return Error::success();
}

/// Writes `tensor` to a new file beside `path`. The file removes itself, on a
/// signal too, unless it has been renamed.
static Error writeDraft(StringRef path, const Tensor &tensor,
                        std::deque<ToolOutputFile> &drafts) {
  SmallString<128> name(sys::path::parent_path(path));
  sys::path::append(name, ".tensor-opt-" +
                              utohexstr(sys::Process::GetRandomNumber()));
  int descriptor;
  if (std::error_code code =
          sys::fs::openFileForWrite(name, descriptor, sys::fs::CD_CreateNew))
    return errorCodeToError(code);
  raw_fd_ostream &os = drafts.emplace_back(name, descriptor).os();
  Error error = cantFail(findFormat(path)).encode(tensor, os);
  os.close();
  std::error_code code = os.error();
  os.clear_error();
  return error ? std::move(error) : errorCodeToError(code);
}

Error writeTensorFiles(ArrayRef<std::string> paths, ArrayRef<Tensor> tensors) {
  if (Error error = checkOutputPaths(paths))
    return error;
  std::deque<ToolOutputFile> drafts;
  for (auto [path, tensor] : zip_equal(paths, tensors))
    if (Error error = writeDraft(path, tensor, drafts))
      return inFile(path, std::move(error));
  for (auto [path, draft] : zip_equal(paths, drafts))
    if (std::error_code code = sys::fs::rename(draft.getFilename(), path))
      return inFile(path, errorCodeToError(code));
  return Error::success();
}

} // namespace mlir::tx
