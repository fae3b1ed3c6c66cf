// Stands in front of glibc's allocator, for this program and every library in
// it.

#include "Heap.h"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <malloc.h>

using namespace mlir::tx::test;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void *block);
}
// NOLINTEND(readability-identifier-naming)

static constinit std::atomic<int64_t> liveBlocks = 0;
static constinit std::atomic<int64_t> liveBytes = 0;
static constinit thread_local HeapFailure *currentFailure = nullptr;

int64_t mlir::tx::test::countHeapBlocks() { return liveBlocks; }
int64_t mlir::tx::test::countHeapBytes() { return liveBytes; }

HeapFailure::HeapFailure(int64_t granted, bool staysFull)
    : granted(granted), staysFull(staysFull) {
  currentFailure = this;
}

HeapFailure::~HeapFailure() { currentFailure = nullptr; }

static bool isRefused() {
  if (!currentFailure || !currentFailure->refusesNext())
    return false;
  errno = ENOMEM;
  return true;
}

static void *tally(void *block, int64_t sign = 1) {
  if (block) {
    liveBlocks += sign;
    liveBytes += sign * static_cast<int64_t>(malloc_usable_size(block));
  }
  return block;
}

extern "C" {

void *malloc(size_t bytes) noexcept {
  return isRefused() ? nullptr : tally(__libc_malloc(bytes));
}

void *calloc(size_t count, size_t bytes) noexcept {
  return isRefused() ? nullptr : tally(__libc_calloc(count, bytes));
}

void *realloc(void *block, size_t bytes) noexcept {
  if (isRefused())
    return nullptr;
  void *moved = __libc_realloc(tally(block, -1), bytes);
  tally(moved || bytes == 0 ? moved : block);
  return moved;
}

void *memalign(size_t alignment, size_t bytes) noexcept {
  return isRefused() ? nullptr : tally(__libc_memalign(alignment, bytes));
}

void *aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return memalign(alignment, bytes);
}

int posix_memalign(void **block, size_t alignment, size_t bytes) noexcept {
  *block = memalign(alignment, bytes);
  return *block ? 0 : ENOMEM;
}

void free(void *block) noexcept { __libc_free(tally(block, -1)); }

} // extern "C"
