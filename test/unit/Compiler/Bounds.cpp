// The fixtures and inputs of the tests against unreadable pages.

#include "Bounds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

namespace mlir::tx::test {

std::string nameType(const testing::TestParamInfo<ElementType> &info) {
  return getName(info.param).str();
}

INSTANTIATE_TEST_SUITE_P(Bounds, Moves,
                         testing::Values(ElementType::I1, ElementType::U8,
                                         ElementType::I16, ElementType::F32,
                                         ElementType::I64),
                         nameType);

INSTANTIATE_TEST_SUITE_P(Bounds, Blends,
                         testing::Values(ElementType::F16, ElementType::F32,
                                         ElementType::F64),
                         nameType);

Tensor makeWild(ElementType type, ArrayRef<int64_t> shape,
                ArrayRef<double> tame) {
  std::mt19937_64 random(llvm::product_of(shape));
  return makeFloats(type, shape, [&](int64_t) {
    ArrayRef<double> values = random() % 2 ? ArrayRef(kWildFloats) : tame;
    return values[random() % values.size()];
  });
}

std::string returnAll(StringRef parameters, ArrayRef<std::string> ops,
                      StringRef operandTypes, StringRef result) {
  std::string body;
  SmallVector<std::string> values;
  for (auto [k, op] : llvm::enumerate(ops)) {
    values.push_back(llvm::formatv("%r{0}", k));
    body += llvm::formatv("{0} = {1} : {2} -> {3}\n", values.back(), op,
                          operandTypes, result);
  }
  std::string types =
      llvm::join(SmallVector<StringRef>(ops.size(), result), ",");
  return llvm::formatv("func.func @main({0}) -> ({1}) {{\n{2}return {3} : {1}}",
                       parameters, types, body, llvm::join(values, ","));
}

TEST(BoundsDeathTest, GuardsCatchStrayAccesses) {
  Tensor bytes = makeRandom(ElementType::U8, {5});
  Tensor low = placeAgainstGuard(bytes, Edge::Start);
  Tensor high = placeAgainstGuard(bytes, Edge::End);
  auto at = [](const Tensor &tensor, int offset) {
    return reinterpret_cast<volatile char *>(tensor.getData()) + offset;
  };
  EXPECT_DEATH(static_cast<void>(*at(low, -1) + 0), "");
  EXPECT_DEATH(static_cast<void>(*at(high, 5) + 0), "");
  EXPECT_DEATH(*at(high, 0) = 1, "");
}

TEST(BoundsDeathTest, GuardsCatchStrayAccessesToTemporaries) {
  GuardedHost guards;
  TxHost host = guards.getHost();
  uint64_t bytes = 60;
  auto *high = static_cast<char *>(host.allocate(host.userData, &bytes));
  guards.setEdge(Edge::Start);
  volatile char *low =
      static_cast<char *>(host.allocate(host.userData, &bytes));
  EXPECT_DEATH(static_cast<void>(low[-1] + 0), "");
  EXPECT_DEATH(static_cast<void>(static_cast<volatile char *>(high)[64] + 0),
               "");
  high[60] = 1;
  EXPECT_DEATH(host.release(host.userData, high, bytes), "past its end");
}

} // namespace mlir::tx::test
