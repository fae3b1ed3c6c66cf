// Writes a source's pieces one after another, and maps them back.

#include "SourceFile.h"

#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace mlir::tx {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace {
class SourcePiece : public llvm::MemoryBuffer {
public:
  SourcePiece(std::shared_ptr<char> data, const llvm::MemoryBuffer &original)
      : data(std::move(data)), name(original.getBufferIdentifier()) {
    init(this->data.get(), this->data.get() + original.getBufferSize(),
         /*RequiresNullTerminator=*/false);
  }

  StringRef getBufferIdentifier() const override { return name; }
  BufferKind getBufferKind() const override { return MemoryBuffer_MMap; }

private:
  std::shared_ptr<char> data;
  std::string name;
};
} // namespace

/// Each piece is aligned as a tensor is, and a zero follows it for the parser.
static uint64_t getPaddedSize(uint64_t size) {
  return llvm::alignTo(size + 1, 64);
}

static bool writePieces(llvm::ArrayRef<StringRef> pieces,
                        fs::mapped_file_region &mapping) {
  uint64_t size = 0;
  for (StringRef piece : pieces)
    size += getPaddedSize(piece.size());
  // To write past this limit would end the process.
  if (rlimit limit;
      getrlimit(RLIMIT_FSIZE, &limit) != 0 || size > limit.rlim_cur)
    return false;
  // /tmp is often held in memory.
  const char *folder = std::getenv("TMPDIR");
  int descriptor = open(folder && *folder ? folder : "/var/tmp",
                        O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0)
    return false;
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  for (StringRef piece : pieces) {
    os << piece;
    os.write_zeros(getPaddedSize(piece.size()) - piece.size());
  }
  os.flush();
  std::error_code error = os.error();
  if (!error)
    mapping = {descriptor, fs::mapped_file_region::readonly, size, 0, error};
  os.close();
  os.clear_error();
  return !error;
}

static llvm::SmallVector<StringRef> getPieces(const Source &source) {
  llvm::SmallVector<StringRef> pieces = {source.buffer->getBuffer()};
  for (const auto &[name, external] : source.externalFiles)
    if (external)
      pieces.push_back(external->getBuffer());
  for (const Tensor &constant : source.constants)
    pieces.emplace_back(reinterpret_cast<const char *>(constant.getData()),
                        constant.getNumBytes());
  return pieces;
}

std::shared_ptr<SourceFile> SourceFile::adopt(Source &source) {
  auto file = std::make_shared<SourceFile>();
  if (!writePieces(getPieces(source), file->mapping))
    return nullptr;
  char *next = const_cast<char *>(file->mapping.const_data());
  auto take = [&](size_t bytes) {
    return std::shared_ptr<char>(
        file, std::exchange(next, next + getPaddedSize(bytes)));
  };
  auto replace = [&](std::shared_ptr<const llvm::MemoryBuffer> &buffer) {
    buffer =
        std::make_shared<SourcePiece>(take(buffer->getBufferSize()), *buffer);
  };
  replace(source.buffer);
  for (auto &[name, external] : source.externalFiles)
    if (external)
      replace(external);
  for (Tensor &constant : source.constants)
    constant = {constant.getElementType(), constant.getShape(),
                take(constant.getNumBytes())};
  return file;
}

// LLVM's `dontNeed` gives POSIX's advice, which glibc ignores.
void SourceFile::evict() {
  madvise(const_cast<char *>(mapping.const_data()), mapping.size(),
          MADV_DONTNEED);
}

} // namespace mlir::tx
