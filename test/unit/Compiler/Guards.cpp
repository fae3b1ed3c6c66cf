// Maps each buffer between two unreadable pages.

#include "Guards.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

#include <algorithm>
#include <sys/mman.h>

namespace mlir::tx::test {

/// Read as an index of any width, it is far outside every buffer.
constexpr std::byte kPoison{0x7B};
constexpr size_t kBlockAlignment = 64;
/// Huge sizes are to fail before anything is computed.
constexpr uint64_t kMaxBlockBytes = 256 << 20;

/// `bytes` that are a copy of `contents` and read-only, or else poisoned.
static std::shared_ptr<void> mapAgainstGuard(size_t bytes, Edge edge,
                                             const std::byte *contents) {
  size_t page = llvm::sys::Process::getPageSizeEstimate();
  size_t usable = llvm::alignTo(bytes, page);
  size_t total = usable + 2 * page;
  void *mapping =
      mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    llvm::reportFatalInternalError("cannot map pages");
  std::byte *first = static_cast<std::byte *>(mapping) + page;
  auto protect = [&](int protection) {
    if (mprotect(first, usable, protection) != 0)
      llvm::reportFatalInternalError("cannot protect pages");
  };

  std::byte *data = edge == Edge::Start ? first : first + usable - bytes;
  protect(PROT_READ | PROT_WRITE);
  std::fill_n(first, usable, kPoison);
  if (contents) {
    std::copy_n(contents, bytes, data);
    protect(PROT_READ);
  }
  return {data, [mapping, total](void *) { munmap(mapping, total); }};
}

Tensor placeAgainstGuard(const Tensor &tensor, Edge edge) {
  return {tensor.getElementType(), tensor.getShape(),
          mapAgainstGuard(tensor.getNumBytes(), edge, tensor.getData())};
}

Tensor allocateAgainstGuard(const Tensor &like, Edge edge) {
  return {like.getElementType(), like.getShape(),
          mapAgainstGuard(like.getNumBytes(), edge, nullptr)};
}

void *GuardedHost::allocate(uint64_t bytes) {
  if (bytes > kMaxBlockBytes)
    return nullptr;
  std::shared_ptr<void> block =
      mapAgainstGuard(llvm::alignTo(bytes, kBlockAlignment), edge, nullptr);
  return blocks.emplace(block.get(), block).first->first;
}

void GuardedHost::release(void *data, uint64_t bytes) {
  const auto *start = static_cast<const std::byte *>(data);
  if (std::any_of(start + bytes, start + llvm::alignTo(bytes, kBlockAlignment),
                  [](std::byte value) { return value != kPoison; }))
    llvm::reportFatalInternalError("a block was written past its end");
  if (blocks.erase(data) != 1)
    llvm::reportFatalInternalError("a block was released twice");
}

TxHost GuardedHost::getHost() {
  return {this,
          [](void *self, uint64_t *bytes) {
            return static_cast<GuardedHost *>(self)->allocate(*bytes);
          },
          [](void *self, void *data, uint64_t bytes) {
            static_cast<GuardedHost *>(self)->release(data, bytes);
          },
          /*parallelFor=*/nullptr, /*threads=*/2};
}

} // namespace mlir::tx::test
