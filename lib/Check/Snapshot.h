// A function as it was at some moment.

#ifndef TENSOR_OPT_LIB_CHECK_SNAPSHOT_H
#define TENSOR_OPT_LIB_CHECK_SNAPSHOT_H

#include "mlir/IR/Operation.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/DenseMap.h"

#include <cstdint>
#include <vector>

namespace mlir::tx::check {

/// Differs after any edit inside `function`. Far cheaper than a snapshot, and
/// than upstream's `OperationFingerPrint`, which is a SHA-1.
void takeFingerprint(Operation *function, std::vector<uintptr_t> &words);

/// A copy of a function that remembers which op or block each of its own was
/// copied from, so that two snapshots can be laid side by side.
class Snapshot {
public:
  explicit Snapshot(Operation *function);

  /// A copy whose ops stand for the same originals.
  Snapshot clone() const;

  Operation *getFunction() const { return function.get(); }

  /// False if the function used values from outside itself, as it may in the
  /// middle of a dialect conversion. The copy then has no operands.
  bool isWhole() const { return whole; }

  /// The copy of an op of the function itself, which may be erased by now.
  Operation *findCopy(const void *original) const;

  /// What stands here for an op or value of `other`, or null.
  Operation *find(const Snapshot &other, Operation *op) const;
  Value find(const Snapshot &other, Value value) const;

  /// Erases an op of the copy.
  void erase(Operation *op);

private:
  using Originals = DenseMap<const void *, const void *>;

  Snapshot(Operation *source, const Originals *known);

  OwningOpRef<Operation *> function;
  Originals originals;
  DenseMap<const void *, Operation *> copies;
  bool whole = true;
};

} // namespace mlir::tx::check

#endif // TENSOR_OPT_LIB_CHECK_SNAPSHOT_H
