// Launches a kernel whose threads work on their own, each on the items that a
// `ThreadSchedule` gives it.

#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/Builder/KernelBuilder.h"
#include "JamIterations.h"
#include "Schedules.h"
#include "ThreadSchedule.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Iterations that all exist if `guard` is null or true. Otherwise they repeat
/// others, so that their loads need no branch, and store nothing.
struct GuardedRange {
  Value guard;
  size_t begin;
  size_t end;
};

class ItemEmitter {
public:
  ItemEmitter(ImplicitLocOpBuilder &host, linalg::GenericOp kernel,
              const ThreadSchedule &schedule);

  /// Builds the body, and returns the number of blocks.
  Value emit();
  KernelBuilder &getBuilder() { return b; }

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(host, value);
  }
  Value add(Value index, int64_t offset) {
    return b.createOrFold<arith::AddIOp>(index, constant(offset));
  }
  Value scale(Value index, int64_t factor) {
    return b.createOrFold<arith::MulIOp>(index, constant(factor));
  }
  Value countParts(Value size, int64_t part);
  Value isBelow(Value index, Value size);
  void clamp(Value &index, Value size, Value &guard);
  SmallVector<Value> getChoices(size_t loop, Value group);
  void addItem(Value item, Value guard);
  void store(ArrayRef<SmallVector<Value>> elements, const GuardedRange &range);

  ImplicitLocOpBuilder &host;
  KernelBuilder b;
  linalg::GenericOp kernel;
  ThreadSchedule schedule;
  SmallVector<Value> sizes;
  /// For each loop, the neighbouring iterations in an item, and the items.
  SmallVector<int64_t> extents;
  SmallVector<Value> counts;
  size_t lane = 0;
  SmallVector<SmallVector<Value>> iterations;
  SmallVector<GuardedRange> ranges;
};
} // namespace

ItemEmitter::ItemEmitter(ImplicitLocOpBuilder &host, linalg::GenericOp kernel,
                         const ThreadSchedule &schedule)
    : host(host), b(host, "kernel", kBlockThreads), kernel(kernel),
      schedule(schedule),
      sizes(getBufferSizes(host, kernel.getOutputs().front())),
      extents(getLoopSizes(kernel)) {
  if (sizes.empty())
    return;
  lane = getLaneLoop(extents);
  std::fill_n(extents.begin(), lane, 1);
  extents[lane] = schedule.width;
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    int64_t part =
        extents[loop] * (loop == schedule.jamLoop ? schedule.jam : 1);
    if (loop > lane)
      counts.push_back(constant(1));
    else if (loop == lane)
      counts.push_back(host.createOrFold<arith::DivUIOp>(size, constant(part)));
    else
      counts.push_back(countParts(size, part));
  }
}

Value ItemEmitter::countParts(Value size, int64_t part) {
  Value past = host.createOrFold<arith::AddIOp>(size, constant(part - 1));
  return host.createOrFold<arith::DivUIOp>(past, constant(part));
}

Value ItemEmitter::isBelow(Value index, Value size) {
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index, size);
}

/// Moves `index` below `size`, and makes `guard` require that it was.
void ItemEmitter::clamp(Value &index, Value size, Value &guard) {
  Value exists = isBelow(index, size);
  guard = guard ? arith::AndIOp::create(b, guard, exists) : exists;
  index = arith::MinUIOp::create(
      b, index, host.createOrFold<arith::SubIOp>(size, constant(1)));
}

/// The indices along `loop` of the neighbouring iterations number `group`.
SmallVector<Value> ItemEmitter::getChoices(size_t loop, Value group) {
  Value first = scale(group, extents[loop]);
  SmallVector<Value> choices;
  for (int64_t offset : llvm::seq(extents[loop]))
    choices.push_back(add(first, offset));
  return choices;
}

/// Each way to pick an index for each loop, in row-major order.
static SmallVector<SmallVector<Value>>
combineChoices(ArrayRef<SmallVector<Value>> choices) {
  SmallVector<SmallVector<Value>> lists(1);
  for (ArrayRef<Value> indices : choices)
    for (const SmallVector<Value> &outer : std::exchange(lists, {}))
      for (Value index : indices)
        lists.emplace_back(outer).push_back(index);
  return lists;
}

void ItemEmitter::addItem(Value item, Value guard) {
  SmallVector<Value> groups(sizes.size(), constant(0));
  size_t outermost = llvm::find_if_not(counts, isOneInteger) - counts.begin();
  for (size_t loop : llvm::reverse(llvm::seq(outermost, counts.size()))) {
    groups[loop] = loop == outermost
                       ? item
                       : b.createOrFold<arith::RemUIOp>(item, counts[loop]);
    item = b.createOrFold<arith::DivUIOp>(item, counts[loop]);
  }
  SmallVector<SmallVector<Value>> choices;
  for (auto [loop, group] : llvm::enumerate(groups))
    choices.push_back(getChoices(loop, group));

  size_t loop = schedule.jamLoop;
  Value first = schedule.jam > 1 ? scale(groups[loop], schedule.jam) : Value();
  for (int64_t copy : llvm::seq(schedule.jam)) {
    Value exists = guard;
    if (first && loop == lane) {
      // Each copy's accesses stay next to those of the next thread.
      int64_t offset = copy * *getConstantIntValue(counts[loop]);
      choices[loop] = getChoices(loop, add(groups[loop], offset));
    } else if (first) {
      Value index = add(first, copy);
      std::optional<int64_t> size = getConstantIntValue(sizes[loop]);
      if (copy > (size ? (*size - 1) % schedule.jam : 0))
        clamp(index, sizes[loop], exists);
      choices[loop] = {index};
    }
    if (ranges.empty() || ranges.back().guard != exists)
      ranges.push_back({exists, iterations.size(), 0});
    iterations.append(combineChoices(choices));
    ranges.back().end = iterations.size();
  }
}

void ItemEmitter::store(ArrayRef<SmallVector<Value>> elements,
                        const GuardedRange &range) {
  OpBuilder::InsertionGuard restore(b);
  if (range.guard)
    b.setInsertionPoint(scf::IfOp::create(b, range.guard).thenYield());
  for (auto [position, output] : llvm::enumerate(kernel.getOutputs()))
    for (size_t k : llvm::seq(range.begin, range.end))
      memref::StoreOp::create(b, elements[k][position], output, iterations[k]);
}

Value ItemEmitter::emit() {
  Value items = multiplyAll(host, counts);
  int64_t itemsInBlock = kBlockThreads * schedule.repeats;
  std::optional<int64_t> known = getConstantIntValue(items);
  bool isWhole = known && *known % itemsInBlock == 0;
  Value first = arith::AddIOp::create(
      b, scale(b.getBlockNumber(), itemsInBlock), b.getThreadNumber());
  if (!isWhole)
    b.setInsertionPoint(
        scf::IfOp::create(b, isBelow(first, items)).thenYield());
  for (int64_t repeat : llvm::seq(schedule.repeats)) {
    Value item = add(first, repeat * kBlockThreads);
    Value guard;
    if (repeat > 0 && !isWhole)
      clamp(item, items, guard);
    addItem(item, guard);
  }
  SmallVector<SmallVector<Value>> elements =
      jamIterations(b, kernel, iterations);
  for (const GuardedRange &range : ranges)
    store(elements, range);
  return countParts(items, itemsInBlock);
}

void tx::formPlainKernel(linalg::GenericOp kernel) {
  ImplicitLocOpBuilder host(kernel.getLoc(), kernel);
  auto launchScalar = [&] {
    ItemEmitter emitter(host, kernel,
                        chooseThreadSchedule(kernel, /*useVectors=*/false));
    emitter.getBuilder().launch(emitter.emit());
  };
  ThreadSchedule schedule = chooseThreadSchedule(kernel, /*useVectors=*/true);
  if (schedule.width == 1)
    return launchScalar();
  Value size = getBufferSizes(
      host, kernel.getOutputs().front())[getLaneLoop(getLoopSizes(kernel))];
  Value rest = host.createOrFold<arith::RemUIOp>(
      size, arith::ConstantIndexOp::create(host, schedule.width));
  Value divides = host.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::eq, rest, arith::ConstantIndexOp::create(host, 0));
  ItemEmitter emitter(host, kernel, schedule);
  emitter.getBuilder().launchOr(emitter.emit(), divides, launchScalar);
}
