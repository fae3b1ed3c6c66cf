// A function as it was at some moment.

#include "Snapshot.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tx::check;

void tx::check::takeFingerprint(Operation *function,
                                std::vector<uintptr_t> &words) {
  words.clear();
  auto add = [&](const void *pointer) {
    words.push_back(reinterpret_cast<uintptr_t>(pointer));
  };
  function->walk([&](Operation *op) {
    add(op);
    add(op->getName().getAsOpaquePointer());
    add(op->getRawDictionaryAttrs().getAsOpaquePointer());
    if (op->getPropertiesStorageSize() != 0)
      words.push_back(op->hashProperties());
    for (Value operand : op->getOperands())
      add(operand.getAsOpaquePointer());
    for (Type type : op->getResultTypes())
      add(type.getAsOpaquePointer());
  });
}

Snapshot::Snapshot(Operation *function) : Snapshot(function, nullptr) {}

Snapshot Snapshot::clone() const { return {getFunction(), &originals}; }

Snapshot::Snapshot(Operation *source, const Originals *known) {
  IRMapping mapping;
  function = source->clone(mapping);
  auto getOriginal = [&](const void *from) {
    return known ? known->lookup(from) : from;
  };
  for (auto [from, copy] : mapping.getBlockMap())
    originals[copy] = getOriginal(from);
  for (auto [from, copy] : mapping.getOperationMap()) {
    if (const void *original = getOriginal(from)) {
      originals[copy] = original;
      copies[original] = copy;
    }
  }

  source->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      whole &= mapping.contains(operand);
  });
  if (!whole)
    getFunction()->dropAllReferences();
}

Operation *Snapshot::findCopy(const void *original) const {
  return copies.lookup(original);
}

Operation *Snapshot::find(const Snapshot &other, Operation *op) const {
  Operation *found = findCopy(other.originals.lookup(op));
  // A new op may have the address of an erased one.
  bool same = found && found->getName() == op->getName() &&
              found->getLoc() == op->getLoc() &&
              found->getNumResults() == op->getNumResults();
  return same ? found : nullptr;
}

Value Snapshot::find(const Snapshot &other, Value value) const {
  if (auto result = dyn_cast<OpResult>(value)) {
    Operation *op = find(other, result.getOwner());
    return op ? op->getResult(result.getResultNumber()) : Value();
  }
  auto argument = cast<BlockArgument>(value);
  Block *owner = argument.getOwner();
  Operation *parent = find(other, owner->getParentOp());
  if (!parent)
    return {};
  const void *original = other.originals.lookup(owner);
  for (Region &region : parent->getRegions())
    for (Block &block : region)
      if (originals.lookup(&block) == original &&
          block.getNumArguments() == owner->getNumArguments())
        return block.getArgument(argument.getArgNumber());
  return {};
}

void Snapshot::erase(Operation *op) {
  op->walk([&](Operation *nested) {
    copies.erase(originals.lookup(nested));
    originals.erase(nested);
  });
  op->erase();
}
