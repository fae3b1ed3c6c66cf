// Long loops take linear work and flat memory, which is counted and not timed.

#include "Graph.h"

#include "tensor-opt/Interpreter/Interpreter.h"

#include <array>
#include <cstdlib>
#include <map>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

constexpr int64_t kIterations = 100000;
constexpr int64_t kColumns = 40;
constexpr int64_t kRowBytes = kColumns * sizeof(float);

namespace {
/// Runs compiled code once, and counts what it asks for.
struct Meter : TxContext {
  Meter(const Program &program, ArrayRef<Tensor> inputs)
      : TxContext{onAllocate, onRelease, onParallelFor, onFail, 1} {
    SmallVector<TxBuffer> arguments;
    for (const Tensor &input : inputs)
      arguments.push_back(
          {input.getData(), const_cast<int64_t *>(input.getShape().data())});
    std::array<int64_t, 3> sizes;
    TxBuffer result{nullptr, sizes.data()};
    if (!program.getEntry() ||
        program.getEntry()(this, arguments.data(), &result) != 0)
      ADD_FAILURE() << "the program fails";
    else
      onRelease(this, result.data);
    EXPECT_EQ(live, 0) << "bytes have leaked";
  }

  static void *onAllocate(TxContext *context, uint64_t bytes,
                          const char *source) {
    auto &meter = *static_cast<Meter *>(context);
    // A quadratic program fails here, and does not run for hours.
    if (meter.allocated > kIterations * kRowBytes * 64)
      return nullptr;
    void *data = std::aligned_alloc(64, llvm::alignTo(bytes + 1, 64));
    meter.allocated += meter.blocks[data] = static_cast<int64_t>(bytes);
    meter.peak = std::max(meter.peak, meter.live += meter.blocks[data]);
    return data;
  }
  static void onRelease(TxContext *context, void *data) {
    auto &meter = *static_cast<Meter *>(context);
    auto block = meter.blocks.extract(data);
    ASSERT_FALSE(block.empty()) << "not a live allocation";
    meter.live -= block.mapped();
    std::free(data);
  }
  static void onParallelFor(TxContext *context, TxTask task, void *closure,
                            int64_t count, int64_t cost) {
    static_cast<Meter *>(context)->work += count * cost;
    task(closure, 0, count, 0);
  }
  static void onFail(TxContext *, const char *source, const char *message,
                     const int64_t *) {
    ADD_FAILURE() << source << ": " << message;
  }

  std::map<void *, int64_t> blocks;
  int64_t allocated = 0, live = 0, peak = 0, work = 0;
};
} // namespace

/// The bytes that the interpreter's `tx.insert_slice` finds at a new address.
static int64_t countMovedBytes(const Program &program,
                               ArrayRef<Tensor> inputs) {
  int64_t moved = 0;
  const std::byte *last = nullptr;
  auto observe = [&](Operation *op, ArrayRef<Tensor> operands) {
    if (isa<InsertSliceOp>(op) &&
        std::exchange(last, operands[0].getData()) != operands[0].getData())
      moved += static_cast<int64_t>(operands[0].getNumBytes());
    return llvm::Error::success();
  };
  llvm::cantFail(interpret(program.getFunction(), inputs, observe));
  return moved;
}

/// The program makes a list of at most `n` rows.
static void expectLinear(const std::string &text) {
  Program program(text);
  EXPECT_TRUE(program.matchesInterpreter(makeInputs(1, kColumns, 37)));
  Meter some(program, makeInputs(1, kColumns, kIterations / 16));
  Meter all(program, makeInputs(1, kColumns, kIterations));
  EXPECT_LE(all.allocated, 10 * kIterations * kRowBytes);
  EXPECT_LE(all.work, 17 * some.work);
  constexpr int64_t kInterpreted = 2000;
  EXPECT_LE(countMovedBytes(program, makeInputs(1, kColumns, kInterpreted)),
            10 * kInterpreted * kRowBytes);
}

TEST_F(Graph, AppendingIsLinear) {
  Value list = repeat(n, reserveList(b, f32, 0),
                      [&](Size, Value v) { return appendItem(b, v, x); });
  expectLinear(finish(stackList(b, list)));
}

TEST_F(Graph, AppendingInABranchOfAnInnerLoopIsLinear) {
  Value list = repeat(n, reserveList(b, f32, 0), [&](Size i, Value outer) {
    b.setSource("inner", "inner");
    return repeat(integer(2), outer, [&](Size k, Value v) {
      Value turn = getScalarTensor(b, toEntry(b, i % 2 == k));
      return choose(
          turn, [&] { return appendItem(b, v, x); }, [&] { return v; });
    });
  });
  expectLinear(finish(stackList(b, list)));
}

TEST_F(Graph, SettingItemsOfAReservedListIsLinear) {
  Value row = reshape(b, x, {kColumns});
  Value empty =
      reserveList(b, f32, kIterations / 16, ArrayRef(ShapedType::kDynamic));
  Value list = repeat(n, empty, [&](Size i, Value v) {
    return setItem(b, v, i % (kIterations / 16), row);
  });
  expectLinear(finish(stackList(b, list)));
}

TEST_F(Graph, ReadingAnItemBeforeAnUpdateCopiesOnlyTheItem) {
  Value first = setItem(b, reserveList(b, f32, getSize(b, n) + 1), 0, x);
  Value list = repeat(n, first, [&](Size i, Value v) {
    Value old = binary<MulOp>(b, getItem(b, v, i), -1);
    return setItem(b, setItem(b, v, i, x), i + 1, old);
  });
  expectLinear(finish(stackList(b, list)));
}

TEST_F(Graph, MemoryStaysFlat) {
  // Sizes change, two tensors swap, and one is sometimes an input.
  Values results = loop(
      b, {integer(0), x, concat(b, {x, x}, 0)},
      [&](ArrayRef<Value> v) { return compare(b, Predicate::Lt, v[0], n); },
      [&](ArrayRef<Value> v) {
        Value restarts =
            getScalarTensor(b, toEntry(b, getSize(b, v[0]) % 3 == 0));
        Value next = choose(
            restarts, [&] { return x; },
            [&] { return concat(b, {binary<AddOp>(b, v[1], 1), x}, 0); });
        return Values{binary<AddOp>(b, v[0], 1), v[2], next};
      });
  Program program(finish(results[1]));
  EXPECT_TRUE(program.matchesInterpreter(makeInputs(1, kColumns, 11)));
  EXPECT_EQ(Meter(program, makeInputs(1, kColumns, kIterations)).peak,
            Meter(program, makeInputs(1, kColumns, 100)).peak);
}
