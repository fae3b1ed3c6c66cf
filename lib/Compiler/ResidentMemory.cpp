// Trims the heap, and unmaps the clean pages of the compiler's libraries.

#include "ResidentMemory.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"

#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace mlir::tx {

/// Whether no page of the range has become the process's own, as one with a
/// debugger's breakpoint has. Only a file's pages can be dropped without loss.
static bool holdsOnlyFilePages(uintptr_t firstPage, size_t count) {
  constexpr uint64_t kPresentOrSwapped = uint64_t(3) << 62;
  constexpr uint64_t kFromFile = uint64_t(1) << 61;
  int descriptor = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  std::vector<uint64_t> pages(count);
  size_t bytes = count * sizeof(uint64_t);
  bool isRead =
      std::cmp_equal(pread(descriptor, pages.data(), bytes,
                           static_cast<off_t>(firstPage * sizeof(uint64_t))),
                     bytes);
  close(descriptor);
  return isRead && llvm::all_of(pages, [](uint64_t page) {
           return !(page & kPresentOrSwapped) || (page & kFromFile);
         });
}

static void dropFilePages(uintptr_t start, size_t bytes) {
  size_t pageSize = llvm::sys::Process::getPageSizeEstimate();
  uintptr_t first = llvm::divideCeil(start, pageSize);
  uintptr_t end = (start + bytes) / pageSize;
  if (first < end && holdsOnlyFilePages(first, end - first))
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    madvise(reinterpret_cast<void *>(first * pageSize),
            (end - first) * pageSize, MADV_DONTNEED);
}

/// Acts on the objects that hold this compiler, MLIR and LLVM.
static int dropIfCompiler(dl_phdr_info *object, size_t, void *) {
  llvm::ArrayRef segments(object->dlpi_phdr, object->dlpi_phnum);
  auto holds = [&](auto *function) {
    uintptr_t offset =
        reinterpret_cast<uintptr_t>(function) - object->dlpi_addr;
    return llvm::any_of(segments, [&](const Elf64_Phdr &segment) {
      return segment.p_type == PT_LOAD &&
             offset - segment.p_vaddr < segment.p_memsz;
    });
  };
  if (holds(shedCompilerMemory) || holds(registerMLIRContextCLOptions) ||
      holds(llvm::sys::getHostCPUName))
    for (const Elf64_Phdr &segment : segments)
      if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W))
        dropFilePages(object->dlpi_addr + segment.p_vaddr, segment.p_filesz);
  return 0;
}

void shedCompilerMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  dl_iterate_phdr(dropIfCompiler, nullptr);
}

} // namespace mlir::tx
