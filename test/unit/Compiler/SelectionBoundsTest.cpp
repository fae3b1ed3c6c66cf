// The vectors of sorts, searches and scatters, and the look-ahead of gathers,
// stay inside their inputs.

#include "Program.h"

namespace mlir::tx::test {

/// Past a wide vector, a narrow one and a single element.
static auto allLengths() { return llvm::seq<int64_t>(1, 140); }

TEST(SelectionBounds, SortsAndSearches) {
  Program program(R"(
    func.func @main(%x: tensor<2x?xi32>, %mask: tensor<?xi1>, %k: index)
        -> (tensor<2x?xi64>, tensor<?x1xi64>) {
      %0 = tx.top_k smallest %x axis 1 to [%k]
          : tensor<2x?xi32> -> tensor<2x?xi64>
      %1 = tx.nonzero %mask : tensor<?xi1> -> tensor<?x1xi64>
      return %0, %1 : tensor<2x?xi64>, tensor<?x1xi64>
    })");
  for (int64_t n : allLengths())
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(ElementType::I32, {2, n}), makeRandom(ElementType::I1, {n}),
         makeIndex(1 + n / 9)}));
}

TEST(SelectionBounds, RowsByAPermutation) {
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
  for (int64_t n : allLengths()) {
    std::vector<int32_t> rotation;
    for (int64_t k : llvm::seq(n))
      rotation.push_back(static_cast<int32_t>((k + 1) % n));
    ASSERT_TRUE(program.matchesInterpreter(
        {makeRandom(ElementType::F32, {n, n}),
         makeTensor(ElementType::I32, {n}, rotation),
         makeTensor(ElementType::I32, {n, 1}, rotation)}));
  }
}

} // namespace mlir::tx::test
