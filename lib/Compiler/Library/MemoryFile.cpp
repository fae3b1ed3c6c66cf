// Linux's anonymous files, by their names in /proc.

#include "MemoryFile.h"

#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <sys/mman.h>
#include <unistd.h>

namespace mlir::tx {

static llvm::Error describeFailure(std::error_code code) {
  return llvm::createStringError("cannot use a file in memory: " +
                                 code.message());
}

llvm::Expected<MemoryFile> MemoryFile::create(llvm::StringRef bytes) {
  MemoryFile file(memfd_create("tensor-opt", MFD_CLOEXEC));
  if (file.descriptor < 0)
    return describeFailure(llvm::errnoAsErrorCode());
  llvm::raw_fd_ostream os(file.descriptor, /*shouldClose=*/false,
                          /*unbuffered=*/true);
  os << bytes;
  std::error_code code = os.error();
  os.clear_error();
  if (code)
    return describeFailure(code);
  return file;
}

MemoryFile::~MemoryFile() {
  if (descriptor >= 0)
    close(descriptor);
}

/// `dlopen` returns the library that it knows by the same path, and descriptors
/// are reused. So the bits of a count are spelled in steps that go nowhere.
std::string MemoryFile::makePath() const {
  static std::atomic<uint64_t> count = 0;
  std::string path = "/proc/self/fd/";
  for (uint64_t bits = count++; bits != 0; bits >>= 1)
    path += bits & 1 ? "./" : "/";
  return path + std::to_string(descriptor);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> MemoryFile::read() const {
  auto buffer = llvm::MemoryBuffer::getFile(makePath(), /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!buffer)
    return describeFailure(buffer.getError());
  return std::move(*buffer);
}

} // namespace mlir::tx
