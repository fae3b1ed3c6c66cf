// Reductions, sorts and searches stay inside their buffers, whatever their
// elements and limits are.

#include "Bounds.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::tx::test {

TEST_P(Moves, Reductions) {
  Program program(R"(
    func.func @main(%x: tensor<?x?x$T>) -> (tensor<?x$T>, tensor<?x$T>) {
      %rows = tx.reduce max %x axes [1] : tensor<?x?x$T> -> tensor<?x$T>
      %columns = tx.reduce min %x axes [0] : tensor<?x?x$T> -> tensor<?x$T>
      return %rows, %columns : tensor<?x$T>, tensor<?x$T>
    })",
                  GetParam());
  for (int64_t rows : {0, 1, 9, 64, 65})
    for (int64_t columns : llvm::seq<int64_t>(0, 35))
      ASSERT_TRUE(program.matchesInterpreter(
          {makeRandom(GetParam(), {rows, columns})}));
}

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

/// Around each length at which another vector or algorithm takes over.
constexpr int64_t kLineLengths[] = {0,  1,  3,   4,   15,  16,  17,  63,
                                    64, 65, 127, 128, 129, 257, 4099};

static Tensor makeWildLines(ElementType type, ArrayRef<int64_t> shape) {
  return makeWild(type, shape, {0, 1, -1, 0.5, 2});
}

TEST(SelectionBounds, LinesOfWildElements) {
  constexpr StringLiteral kPositions = " : !t -> tensor<?x?xi64>";
  constexpr StringLiteral kList = " : !t -> tensor<?xi64>";
  Turns turns(5);
  for (ElementType type : {kF32, ElementType::F16, ElementType::F64}) {
    for (int64_t axis : {0, 1}) {
      for (auto [op, modes, types] :
           {std::tuple<StringRef, StringRef, StringRef>("sort smallest", "",
                                                        kPositions),
            {"sort largest", "", kPositions},
            {"unique", "", kList},
            {"unique", "sorted", kList},
            {"arg_reduce largest", "", kList},
            {"arg_reduce smallest", "last skip_nan", kList},
            {"scan max", "reverse", " : !t"},
            {"scan min", "exclusive", " : !t"}}) {
        if (!turns.takesNext())
          continue;
        std::string text =
            llvm::formatv(R"(
          !t = tensor<?x?x$T>
          func.func @main(%x: !t) -> {4} {{
            %y = tx.{0} %x axis {1} {2} {3}
            return %y : {4}
          })",
                          op, axis, modes, types, types.rsplit(' ').second);
        Program program(text, type);
        for (int64_t length : kLineLengths)
          for (int64_t lines : {0, 1, 17})
            ASSERT_TRUE(program.endsLikeInterpreter(
                makeWildLines(type,
                              {axis ? lines : length, axis ? length : lines}),
                getTolerance(type)))
                << text;
      }
    }
  }
}

TEST(SelectionBounds, TopsOfWildSizes) {
  Turns turns(3);
  for (StringRef order : {"largest", "smallest"}) {
    for (int64_t axis : {1, 0}) {
      if (!turns.takesNext())
        continue;
      Program program(returnAll(
          "%x: tensor<?x?xf32>, %k: index",
          llvm::formatv("tx.top_k {0} %x axis {1} to [%k]", order, axis).str(),
          "tensor<?x?xf32>", "tensor<?x?xi64>"));
      for (int64_t length : kLineLengths) {
        Tensor x = makeWildLines(kF32, {axis ? 3 : length, axis ? length : 3});
        SmallVector<int64_t> sizes = {0, 1, length / 8, length, length + 1};
        llvm::append_range(sizes, kWildSizes);
        for (int64_t k : sizes)
          ASSERT_TRUE(program.endsLikeInterpreter({x, makeIndex(k)}))
              << "k " << k;
      }
    }
  }
}

TEST(SelectionBounds, NonzerosOfSeveralAxes) {
  Program program(returnAll("%mask: tensor<?x?x?xi1>", {"tx.nonzero %mask"},
                            "tensor<?x?x?xi1>", "tensor<?x3xi64>"));
  for (int64_t length : kLineLengths) {
    for (int64_t rows : {0, 1, 5}) {
      Tensor mask = makeRandom(ElementType::I1, {2, rows, length});
      ASSERT_TRUE(program.matchesInterpreter(mask));
      for (uint8_t all : {0, 1}) {
        llvm::fill(mask.getElements<uint8_t>(), all);
        ASSERT_TRUE(program.matchesInterpreter(mask));
      }
    }
  }
}

TEST(SelectionBounds, SuppressionOfWildBoxes) {
  Turns turns(5);
  for (ElementType type : {kF32, ElementType::F64, ElementType::F16}) {
    for (StringRef modes :
         {"above %least sort_corners", "sort_corners", "above %least", ""}) {
      if (!turns.takesNext())
        continue;
      Program program(
          returnAll(
              "%boxes: tensor<?x?x4x$T>, %scores: tensor<?x?x?x$T>, "
              "%limit: index, %iou: f64, %least: f64",
              ("tx.nms %boxes, %scores limit %limit iou %iou " + modes).str(),
              "tensor<?x?x4x$T>, tensor<?x?x?x$T>", "tensor<?x3xi64>"),
          type);
      auto check = [&](int64_t n, int64_t limit, double iou, double least) {
        ASSERT_TRUE(program.endsLikeInterpreter(
            {makeWildLines(type, {2, n, 4}), makeWildLines(type, {2, 2, n}),
             makeIndex(limit), Tensor::scalar(ElementType::F64, iou),
             Tensor::scalar(ElementType::F64, least)}))
            << modes.str() << " with " << limit << ", " << iou << ", " << least;
      };
      for (int64_t n : {0, 1, 15, 16, 17, 129}) {
        for (int64_t limit : {0, 1, 16, 17, 200})
          check(n, limit, 0.3, 0);
        for (int64_t limit : kWildSizes)
          check(n, limit, 0.3, 0);
        for (double threshold : kWildFloats) {
          check(n, 200, threshold, 0);
          check(n, 200, 0.3, threshold);
        }
      }
    }
  }
}

} // namespace mlir::tx::test
