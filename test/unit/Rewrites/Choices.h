// The decisions behind a generated program: random ones, or all in turn.

#ifndef TENSOR_OPT_TEST_UNIT_REWRITES_CHOICES_H
#define TENSOR_OPT_TEST_UNIT_REWRITES_CHOICES_H

#include "../LongRun.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <optional>
#include <random>

namespace mlir::tx::test {

class Choices {
public:
  explicit Choices(uint64_t seed) : random(seed) {}

  /// Calls `generate` once for each sequence of choices that it can make.
  static void forAll(function_ref<void(Choices &)> generate) {
    Choices choices;
    do
      generate(choices);
    while (choices.advance());
  }

  /// Calls `generate` with `count` seeds, or 20 times as many in a long run.
  static void sample(int count, function_ref<void(Choices &)> generate) {
    for (int seed : llvm::seq(isLongRun() ? 20 * count : count)) {
      Choices choices(seed);
      generate(choices);
    }
  }

  int64_t below(int64_t count) {
    assert(count > 0 && "nothing to choose from");
    if (random)
      return static_cast<int64_t>((*random)() % count);
    if (depth == path.size())
      path.push_back({0, count});
    return path[depth++].taken;
  }

  /// Both ends are included.
  int64_t between(int64_t low, int64_t high) {
    return low + below(high - low + 1);
  }

  bool flag() { return below(2) != 0; }
  bool chance(int64_t percent) { return below(100) < percent; }

  /// Random choices that take only one of these, however many they are.
  Choices split() { return Choices(below(INT64_MAX)); }

  template <typename Range>
  auto among(const Range &options) {
    return std::begin(options)[below(std::ssize(options))];
  }
  template <typename T>
  T among(std::initializer_list<T> options) {
    return options.begin()[below(std::ssize(options))];
  }

  SmallVector<int64_t> permutation(int64_t size) {
    auto order = llvm::to_vector(llvm::seq(size));
    for (int64_t k = 1; k < size; ++k)
      std::swap(order[k], order[below(k + 1)]);
    return order;
  }

private:
  Choices() = default;

  bool advance() {
    while (!path.empty() && ++path.back().taken == path.back().count)
      path.pop_back();
    depth = 0;
    return !path.empty();
  }

  struct Choice {
    int64_t taken;
    int64_t count;
  };

  std::optional<std::mt19937_64> random;
  SmallVector<Choice> path;
  size_t depth = 0;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_REWRITES_CHOICES_H
