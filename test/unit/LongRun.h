// Whether the tests run all their cases, as under `scripts/test --long`.

#ifndef TENSOR_OPT_TEST_UNIT_LONGRUN_H
#define TENSOR_OPT_TEST_UNIT_LONGRUN_H

#include <cstdlib>

namespace mlir::tx::test {

inline bool isLongRun() { return std::getenv("TX_TEST_LONG") != nullptr; }

/// Picks one case in `period`, or all in a long run.
class Turns {
public:
  explicit Turns(int period) : period(period) {}

  bool takesNext() { return count++ % period == 0 || isLongRun(); }

private:
  int period;
  int count = 0;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_LONGRUN_H
