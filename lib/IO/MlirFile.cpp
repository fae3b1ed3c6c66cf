// Turns text with a byte-order mark into plain UTF-8.

#include "tensor-opt/IO/MlirFile.h"

#include "Support/AtPath.h"
#include "Support/CopyToBuffer.h"

#include "tensor-opt/IO/FileKind.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace mlir::tx {

Expected<std::unique_ptr<MemoryBuffer>>
decodeMlirFile(std::unique_ptr<MemoryBuffer> file) {
  StringRef text = file->getBuffer();
  std::string converted;
  if (identifyKind(text) == kUtf16Kind) {
    if (!convertUTF16ToUTF8String(ArrayRef(text.data(), text.size()),
                                  converted))
      return createStringError("starts as UTF-16 text, but is not valid as it");
    text = converted;
  }
  text.consume_front("\xEF\xBB\xBF");
  if (!is_contained<StringRef>({"", kEmptyKind, kTextKind, kBytecodeKind},
                               identifyKind(text)))
    return refuseKind(text, "MLIR");
  if (text.data() == file->getBufferStart())
    return file;
  if (identifyKind(text) == kBytecodeKind)
    return createStringError("is bytecode that was saved as text");
  return copyToBuffer(text, file->getBufferIdentifier());
}

Expected<std::unique_ptr<MemoryBuffer>> readMlirFile(StringRef path) {
  auto file = errorOrToExpected(MemoryBuffer::getFileOrSTDIN(path));
  if (file)
    file = decodeMlirFile(std::move(*file));
  if (!file)
    return atPath(path == "-" ? "<stdin>" : path, file.takeError());
  return file;
}

} // namespace mlir::tx
