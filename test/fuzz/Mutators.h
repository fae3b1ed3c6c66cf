// Mutations that keep an input's structure, so that most results get past the
// parser. They know no schema: new parts come from a second input, the donor.

#ifndef TENSOR_OPT_TEST_FUZZ_MUTATORS_H
#define TENSOR_OPT_TEST_FUZZ_MUTATORS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <string>

namespace mlir::tx::fuzz {

class Random {
public:
  explicit Random(unsigned seed) : engine(seed) {}

  size_t below(size_t limit) { return engine() % limit; }
  bool oneIn(size_t count) { return below(count) == 0; }

  template <typename Range>
  auto pick(const Range &range) {
    return range[below(std::size(range))];
  }

  /// A likely axis or size, or a number near a limit.
  int64_t pickInteger() {
    if (oneIn(2))
      return static_cast<int64_t>(below(10)) - 3;
    uint64_t power = uint64_t(1) << pick(std::array{5, 6, 8, 16, 30, 31, 32, 40,
                                                    59, 62, 63, 63});
    return static_cast<int64_t>((oneIn(4) ? -power : power) + below(3) - 1);
  }

  float pickFloat() {
    using Limits = std::numeric_limits<float>;
    float magnitude = pick(std::array{
        0.0F, 0.5F, 1.0F, 3.0F, 1e-20F, 1e10F, 1e19F, Limits::denorm_min(),
        Limits::max(), Limits::infinity(), Limits::quiet_NaN()});
    return oneIn(3) ? -magnitude : magnitude;
  }

private:
  std::minstd_rand engine;
};

std::string mutateProtobuf(StringRef input, StringRef donor, Random &random);

/// For MLIR, JSON and the header of a `.npy` file.
std::string mutateText(StringRef input, StringRef donor, Random &random);

} // namespace mlir::tx::fuzz

#endif // TENSOR_OPT_TEST_FUZZ_MUTATORS_H
