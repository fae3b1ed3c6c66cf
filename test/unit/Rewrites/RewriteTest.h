// The fixture that runs a function before and after the rewriting passes.

#ifndef TENSOR_OPT_TEST_UNIT_REWRITES_REWRITETEST_H
#define TENSOR_OPT_TEST_UNIT_REWRITES_REWRITETEST_H

#include "Graph.h"

#include "mlir/Pass/PassManager.h"
#include "gtest/gtest.h"

#include <limits>
#include <set>
#include <string>
#include <utility>

namespace mlir::tx::test {

class RewriteTest : public testing::Test {
protected:
  RewriteTest();
  /// Reports the shortest programs that failed.
  void TearDown() override;

  /// Checks that `--canonicalize` and `--tx-simplify` each keep every bit of
  /// the results. `--tx-simplify` must also write no more bytes, leave at most
  /// `maxOps` tx ops, and change nothing on a second run. The function must run
  /// on `inputs`; it is tried on copies with other dynamic sizes too, if
  /// `variesSizes` is set.
  void check(func::FuncOp function, ArrayRef<Tensor> inputs,
             int64_t maxOps = std::numeric_limits<int64_t>::max());

  /// A rewritten copy of `function`, or null after a failure.
  OwningOpRef<func::FuncOp> rewrite(PassManager &passes, func::FuncOp function);

  MLIRContext context{MLIRContext::Threading::DISABLED};
  PassManager canonicalize{&context};
  PassManager simplify{&context};
  bool variesSizes = false;
  int64_t numChecked = 0;

private:
  void report(const Twine &fault, func::FuncOp before, func::FuncOp after = {});

  func::FuncOp current;
  int64_t numSteps = 0;
  /// Ordered by length.
  std::set<std::pair<size_t, std::string>> faults;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_REWRITES_REWRITETEST_H
