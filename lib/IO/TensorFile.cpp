// Picks a file's codec.

#include "tensor-opt/IO/TensorFile.h"

#include "Support/AtPath.h"

#include "tensor-opt/IO/FileKind.h"
#include "tensor-opt/IO/Npy.h"
#include "tensor-opt/IO/OutputFiles.h"
#include "llvm/Support/MemoryBuffer.h"

#include <array>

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

static Expected<Format> findFormat(StringRef path) {
  for (const Format &format : kFormats)
    if (path.ends_with_insensitive(format.extension))
      return format;
  if (isStream(path))
    return kFormats.front();
  return refuseExtension(path, ".npy, .png, .jpg or .jpeg");
}

bool isImageFile(StringRef path) {
  std::optional<Format> format = expectedToOptional(findFormat(path));
  return format && format->decode == decodeImage;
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
    return atPath(path, tensor.takeError());
  return tensor;
}

Error checkOutputPaths(ArrayRef<std::string> paths) {
  for (StringRef path : paths)
    if (Error error = findFormat(path).takeError())
      return atPath(path, std::move(error));
  return checkFilePaths(paths);
}

Error writeTensorFiles(ArrayRef<std::string> paths, ArrayRef<Tensor> tensors) {
  assert(paths.size() == tensors.size());
  return writeFiles(
      paths,
      [&](size_t k, raw_ostream &os) {
        Expected<Format> format = findFormat(paths[k]);
        return format ? format->encode(tensors[k], os) : format.takeError();
      },
      SignalHandling::RemoveDrafts);
}

} // namespace mlir::tx
