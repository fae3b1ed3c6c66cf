// What of the dialect the programs have used.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_COVERAGE_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_COVERAGE_H

#include "Program.h"

#include <set>
#include <string>

namespace mlir::tx::test {

class Coverage {
public:
  /// Asks for each op that is registered, with each of its attributes and with
  /// dynamic sizes; for each case of each enum; for each element type; and for
  /// branches, loops and corner cases.
  explicit Coverage(MLIRContext &context);

  void add(const Program &program);

  const std::set<std::string> &getMissing() const { return missing; }

private:
  void add(Operation *op);

  std::set<std::string> missing;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_COVERAGE_H
