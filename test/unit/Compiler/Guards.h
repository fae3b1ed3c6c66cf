// Memory beside unreadable pages, where a stray access ends the process.

#ifndef TENSOR_OPT_TEST_UNIT_COMPILER_GUARDS_H
#define TENSOR_OPT_TEST_UNIT_COMPILER_GUARDS_H

#include "tensor-opt-c/Library.h"
#include "tensor-opt/Reference/Tensor.h"

#include <cstdint>
#include <map>

namespace mlir::tx::test {

/// The end of a buffer that touches an unreadable page.
enum class Edge : uint8_t { Start, End };

/// A read-only copy of `tensor`.
Tensor placeAgainstGuard(const Tensor &tensor, Edge edge);

/// A writable tensor of the type of `like`, which holds no plausible values.
Tensor allocateAgainstGuard(const Tensor &like, Edge edge);

/// Gives generated code its temporaries and results. A block is aligned, so at
/// its end a few bytes may remain, which must not be written.
class GuardedHost {
public:
  TxHost getHost();

  /// For the blocks to come.
  void setEdge(Edge newEdge) { edge = newEdge; }

  size_t countLiveBlocks() const { return blocks.size(); }

private:
  void *allocate(uint64_t bytes);
  void release(void *data, uint64_t bytes);

  Edge edge = Edge::End;
  std::map<void *, std::shared_ptr<void>> blocks;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_COMPILER_GUARDS_H
