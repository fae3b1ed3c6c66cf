// Gathers and scatters stay inside their buffers, whatever their indices are.

#include "Bounds.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::tx::test {

TEST_P(Moves, Gathers) {
  Program program(returnAll("%x: tensor<?x?x$T>, %i: tensor<?xi64>",
                            {"tx.gather %x[%i] axis 0 wrap_negative",
                             "tx.gather %x[%i] axis 1 wrap_negative"},
                            "tensor<?x?x$T>, tensor<?xi64>", "tensor<?x?x$T>"),
                  GetParam());
  for (int64_t n : allSizes()) {
    for (int64_t m : allSizes()) {
      // Up from the first element, down from the last, and scattered.
      for (auto [first, step] : {std::pair(n, 1), {n - 1, -1}, {0, 7}}) {
        std::vector<int64_t> indices;
        for (int64_t k : llvm::seq(m))
          indices.push_back(llvm::mod(first + k * step, 2 * n) - n);
        ASSERT_TRUE(program.matchesInterpreter(
            {makeRandom(GetParam(), {n, n}),
             makeTensor(ElementType::I64, {m}, indices)}))
            << "step " << step;
      }
    }
  }
}

TEST_P(Moves, Updates) {
  Program program(R"(
    !t = tensor<2x?x$T>
    func.func @main(%x: !t, %u: !t, %rows: tensor<2x1xi64>, %half: index)
        -> (!t, !t, !t, !t) {
      %0 = tx.scatter_nd replace %x[%rows], %u : !t, tensor<2x1xi64>, !t -> !t
      %1 = tx.scatter_nd sum %x[%rows], %u : !t, tensor<2x1xi64>, !t -> !t
      %part = tx.slice %u [0, 0] [2, %half] [1, 1] : !t -> !t
      %2 = tx.insert_slice %part into %x [0, 1] [1, 2] : !t into !t -> !t
      %i = tx.broadcast %rows to [2, %half] axes [0, 1]
          : tensor<2x1xi64> -> tensor<2x?xi64>
      %3 = tx.scatter_elements max %u[%i], %part axis 0
          : !t, tensor<2x?xi64>, !t -> !t
      return %0, %1, %2, %3 : !t, !t, !t, !t
    })",
                  GetParam());
  for (int64_t n : llvm::seq<int64_t>(0, 70))
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(GetParam(), {2, n}), makeRandom(GetParam(), {2, n}),
         makeTensor<int64_t>(ElementType::I64, {2, 1}, {1, n % 2}),
         makeIndex(n / 2)}));
}

TEST(IndexBounds, RowsByAPermutation) {
  Program program(R"(
    !rows = tensor<?x?xf32>
    func.func @main(%x: !rows, %p: tensor<?xi32>, %tuples: tensor<?x1xi32>)
        -> (tensor<?xi32>, !rows, !rows) {
      %0 = tx.invert_permutation %p : tensor<?xi32>
      %1 = tx.gather %x[%p] axis 0 : !rows, tensor<?xi32> -> !rows
      %2 = tx.scatter_nd sum %x[%tuples], %x
          : !rows, tensor<?x1xi32>, !rows -> !rows
      return %0, %1, %2 : tensor<?xi32>, !rows, !rows
    })");
  for (int64_t n : llvm::seq<int64_t>(1, 140)) {
    std::vector<int32_t> rotation;
    for (int64_t k : llvm::seq(n))
      rotation.push_back(static_cast<int32_t>((k + 1) % n));
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(ElementType::F32, {n, n}),
         makeTensor(ElementType::I32, {n}, rotation),
         makeTensor(ElementType::I32, {n, 1}, rotation)}));
  }
}

/// Indices below `size`. The one at `spoiled`, if there is one, is `bad`.
static Tensor makeIndices(ElementType type, ArrayRef<int64_t> shape,
                          int64_t size, int64_t spoiled = -1, int64_t bad = 0) {
  std::vector<int64_t> wide;
  for (int64_t k : llvm::seq(llvm::product_of(shape)))
    wide.push_back(k == spoiled ? bad : k % std::max<int64_t>(size, 1));
  if (type == ElementType::I64)
    return makeTensor(type, shape, wide);
  return makeTensor(type, shape,
                    std::vector<int32_t>(wide.begin(), wide.end()));
}

/// Those that are outside an axis of `size`, even if negative ones wrap.
static SmallVector<int64_t> listBadIndices(ElementType type, int64_t size) {
  SmallVector<int64_t> bad = {size, -size - 1, INT32_MAX, INT32_MIN};
  if (type == ElementType::I64)
    bad.append({INT64_MAX, INT64_MIN, int64_t(1) << 31, int64_t(1) << 32,
                -(int64_t(1) << 32), int64_t(1) << 61});
  return bad;
}

/// `getInputs` makes the inputs around indices of `shape`, all of which pick
/// among `size` entries.
static void
checkBadIndices(Program &program, ElementType type, ArrayRef<int64_t> shape,
                int64_t size,
                function_ref<SmallVector<Tensor>(Tensor)> getInputs) {
  Tensor valid = makeIndices(type, shape, size);
  ASSERT_TRUE(size == 0 ? program.failsLikeInterpreter(getInputs(valid))
                        : program.matchesInterpreter(getInputs(valid), 1e-3));
  for (int64_t bad : listBadIndices(type, size))
    for (int64_t spoiled : {int64_t(0), valid.getNumElements() - 1})
      ASSERT_TRUE(program.failsLikeInterpreter(
          getInputs(makeIndices(type, shape, size, spoiled, bad))))
          << bad << " at " << spoiled;
}

/// `op` takes a square table `%x`, indices `%i` whose last size is `depth`, and
/// updates `%u`, whose rows are the table's if `updatesRows`.
static void checkIndexedOp(const Twine &op, ElementType type, int64_t depth,
                           StringRef result, bool updatesRows = false) {
  SCOPED_TRACE(op.str());
  bool updatesPoints = depth == 2 && op.str().find("_nd") != std::string::npos;
  Program program(llvm::formatv(R"(
    !x = tensor<?x?xf32>
    !i = tensor<?x{0}x$T>
    !u = tensor<{1}xf32>
    func.func @main(%x: !x, %i: !i, %u: !u) -> {2} {{
      %y = {3} -> {2}
      return %y : {2}
    })",
                                depth, updatesPoints ? "?" : "?x?", result,
                                op.str())
                      .str(),
                  type);
  for (auto [size, count] :
       {std::pair<int64_t, int64_t>(0, 3), {2, 1}, {40, 3}, {40, 37}}) {
    SmallVector<int64_t> updates = {count, updatesRows ? size : depth};
    if (updatesPoints)
      updates.pop_back();
    checkBadIndices(
        program, type, {count, depth}, size, [&](const Tensor &indices) {
          return SmallVector<Tensor>{makeRandom(kF32, {size, size}), indices,
                                     makeRandom(kF32, updates)};
        });
  }
}

TEST(IndexBounds, GathersWithBadIndices) {
  Turns turns(3);
  for (ElementType type : {ElementType::I64, ElementType::I32}) {
    for (StringRef wrap : {"", " wrap_negative"}) {
      auto check = [&](StringRef op, int64_t depth, StringRef result) {
        if (turns.takesNext())
          checkIndexedOp(op + wrap + " : !x, !i", type, depth, result);
      };
      check("tx.gather %x[%i] axis 0", 1, "tensor<?x1x?xf32>");
      check("tx.gather %x[%i] axis 1", 1, "tensor<?x?x1xf32>");
      check("tx.gather_nd %x[%i]", 1, "tensor<?x?xf32>");
      check("tx.gather_nd %x[%i]", 2, "tensor<?xf32>");
      check("tx.gather_elements %x[%i] axis 0", 2, "tensor<?x2xf32>");
      check("tx.gather_elements %x[%i] axis 1", 2, "tensor<?x2xf32>");
      check("tx.gather_elements %x[%i] axis 0", 1, "tensor<?x1xf32>");
    }
  }
}

TEST(IndexBounds, ScattersWithBadIndices) {
  Turns turns(7);
  for (ElementType type : {ElementType::I64, ElementType::I32}) {
    for (StringRef combiner : {"replace", "sum", "prod", "min", "max"}) {
      for (StringRef wrap : {"", " wrap_negative"}) {
        auto check = [&](StringRef op, StringRef axis, int64_t depth) {
          if (turns.takesNext())
            checkIndexedOp(op + " " + combiner + " %x[%i], %u" + axis + wrap +
                               " : !x, !i, !u",
                           type, depth, "!x", /*updatesRows=*/depth == 1);
        };
        check("tx.scatter_nd", "", 1);
        check("tx.scatter_nd", "", 2);
        check("tx.scatter_elements", " axis 0", 2);
        check("tx.scatter_elements", " axis 1", 2);
      }
    }
  }
}

TEST(IndexBounds, BatchedGathersWithBadIndices) {
  for (StringRef op : {"tx.gather %x[%i] axis 1 batch_dims 1",
                       "tx.gather_nd %x[%i] batch_dims 1"}) {
    Program program(returnAll("%x: tensor<?x?xf32>, %i: tensor<?x?x1xi64>",
                              op.str(), "tensor<?x?xf32>, tensor<?x?x1xi64>",
                              op.contains("_nd") ? "tensor<?x?xf32>"
                                                 : "tensor<?x?x1xf32>"));
    for (int64_t size : {0, 1, 40})
      checkBadIndices(program, ElementType::I64, {2, 37, 1}, size,
                      [&](const Tensor &indices) {
                        return SmallVector<Tensor>{makeRandom(kF32, {2, size}),
                                                   indices};
                      });
  }
}

TEST(IndexBounds, ListsThatAreNoPermutations) {
  for (ElementType type : {ElementType::I64, ElementType::I32}) {
    Program program(R"(
      func.func @main(%p: tensor<?x$T>) -> tensor<?x$T> {
        %q = tx.invert_permutation %p : tensor<?x$T>
        return %q : tensor<?x$T>
      })",
                    type);
    // The longest is shared among threads.
    for (int64_t size : {2, 37, 70'000}) {
      checkBadIndices(program, type, size, size, [](const Tensor &list) {
        return SmallVector<Tensor>{list};
      });
      ASSERT_TRUE(
          program.failsLikeInterpreter(makeIndices(type, size, size - 1)));
    }
  }
}

} // namespace mlir::tx::test
