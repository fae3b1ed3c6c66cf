// The process's `malloc`, which counts its blocks and can be made to fail.

#ifndef TENSOR_OPT_TEST_UNIT_ENDURANCE_HEAP_H
#define TENSOR_OPT_TEST_UNIT_ENDURANCE_HEAP_H

#include <cstdint>

namespace mlir::tx::test {

int64_t countHeapBlocks();
int64_t countHeapBytes();

/// While it lives, the heap grants this thread `granted` requests, and refuses
/// the next; or all further ones, if it `staysFull`.
class HeapFailure {
public:
  HeapFailure(int64_t granted, bool staysFull);
  HeapFailure(const HeapFailure &) = delete;
  HeapFailure &operator=(const HeapFailure &) = delete;
  ~HeapFailure();

  bool hasRefused() const { return requests > granted; }

  /// Counts a request.
  bool refusesNext() {
    return staysFull ? requests++ >= granted : requests++ == granted;
  }

private:
  int64_t granted;
  bool staysFull;
  int64_t requests = 0;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_ENDURANCE_HEAP_H
