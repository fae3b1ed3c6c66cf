// Trims the heap, and unmaps the clean pages of the compiler's libraries.

#include "ResidentMemory.h"

#include "ForkGuard.h"
#include "LoadedObject.h"

#include "mlir/IR/MLIRContext.h"
#include "tensor-opt/Compiler/Source.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"

#include <array>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace mlir::tx {

bool isLarge(const Source &source) {
  size_t bytes = source.buffer->getBufferSize();
  for (const auto &[name, file] : source.externalFiles)
    bytes += file ? file->getBufferSize() : 0;
  for (const Tensor &constant : source.constants)
    bytes += constant.getNumBytes();
  return bytes >= kLargeModelBytes;
}

void trimHeap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

namespace {
/// In pages, not bytes.
struct Pages {
  uintptr_t first;
  size_t count;
};
} // namespace

static Pages findWholePages(uintptr_t start, size_t bytes) {
  size_t pageSize = llvm::sys::Process::getPageSizeEstimate();
  uintptr_t first = llvm::divideCeil(start, pageSize);
  return {first, std::max((start + bytes) / pageSize, first) - first};
}

static void dropPages(Pages pages) {
  size_t pageSize = llvm::sys::Process::getPageSizeEstimate();
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  madvise(reinterpret_cast<void *>(pages.first * pageSize),
          pages.count * pageSize, MADV_DONTNEED);
}

/// Whether no page of the range has become the process's own, as one with a
/// debugger's breakpoint has. Only a file's pages can be dropped without loss.
static bool holdsOnlyFilePages(Pages range) {
  constexpr uint64_t kPresentOrSwapped = uint64_t(3) << 62;
  constexpr uint64_t kFromFile = uint64_t(1) << 61;
  int descriptor = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  std::vector<uint64_t> pages(range.count);
  size_t bytes = range.count * sizeof(uint64_t);
  bool isRead =
      std::cmp_equal(pread(descriptor, pages.data(), bytes,
                           static_cast<off_t>(range.first * sizeof(uint64_t))),
                     bytes);
  close(descriptor);
  return isRead && llvm::all_of(pages, [](uint64_t page) {
           return !(page & kPresentOrSwapped) || (page & kFromFile);
         });
}

static void dropFilePages(uintptr_t start, size_t bytes) {
  if (Pages pages = findWholePages(start, bytes); holdsOnlyFilePages(pages))
    dropPages(pages);
}

/// Acts on the objects that hold this compiler, MLIR and LLVM.
static int dropIfCompiler(dl_phdr_info *object, size_t, void *) {
  if (holdsFunction(*object, shedCompilerMemory) ||
      holdsFunction(*object, registerMLIRContextCLOptions) ||
      holdsFunction(*object, llvm::sys::getHostCPUName))
    for (const Elf64_Phdr &segment : getSegments(*object))
      if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W))
        dropFilePages(object->dlpi_addr + segment.p_vaddr, segment.p_filesz);
  return 0;
}

#ifdef __GLIBC__
/// glibc gives a thread an arena, whose top of up to 64 MB `malloc_trim` leaves
/// alone. So this takes that top, in blocks too small to be mapped, to drop it.
static void dropTopOfArena() {
  constexpr size_t kBlockBytes = size_t(120) << 10;
  std::array<void *, (size_t(64) << 20) / kBlockBytes> blocks;
  for (void *&block : blocks)
    block = std::malloc(kBlockBytes);
  for (void *block : blocks)
    if (block)
      dropPages(
          findWholePages(reinterpret_cast<uintptr_t>(block), kBlockBytes));
  for (void *block : blocks)
    std::free(block);
}

/// New threads inherit the arenas of those that have ended, one each while they
/// all live.
static void trimArenas(unsigned count) {
  auto work = [](void *remaining) -> void * {
    dropTopOfArena();
    trimArenas(*static_cast<unsigned *>(remaining));
    return nullptr;
  };
  unsigned others = count - 1;
  if (pthread_t thread;
      count > 0 && pthread_create(&thread, nullptr, work, &others) == 0)
    pthread_join(thread, nullptr);
}
#endif

void shedCompilerMemory(unsigned threads) {
  ForkGuard guard;
#ifdef __GLIBC__
  trimArenas(threads);
#endif
  trimHeap();
  dl_iterate_phdr(dropIfCompiler, nullptr);
}

} // namespace mlir::tx
