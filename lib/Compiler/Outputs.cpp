// Checks and fills a caller's outputs.

#include "Outputs.h"

#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <functional>

namespace mlir::tx {

llvm::Error checkOutputs(ArrayRef<ValueInfo> results,
                         ArrayRef<Tensor> outputs) {
  if (outputs.size() != results.size())
    return llvm::createStringError(
        llvm::formatv("expected {0} output{1}, but got {2}", results.size(),
                      results.size() == 1 ? "" : "s", outputs.size()));
  for (auto [k, result, output] : llvm::enumerate(results, outputs))
    if (llvm::Error error = checkType("output " + Twine(k), result, output))
      return error;
  return llvm::Error::success();
}

static bool shareBytes(const Tensor &lhs, const Tensor &rhs) {
  std::less<> isBefore;
  return isBefore(std::max(lhs.getData(), rhs.getData(), isBefore),
                  std::min(lhs.getData() + lhs.getNumBytes(),
                           rhs.getData() + rhs.getNumBytes(), isBefore));
}

llvm::Error checkOverlap(ArrayRef<ValueInfo> inputs, ArrayRef<Tensor> values,
                         ArrayRef<Tensor> outputs) {
  for (auto [k, output] : llvm::enumerate(outputs)) {
    for (auto [input, value] : llvm::zip_equal(inputs, values))
      if (shareBytes(output, value))
        return llvm::createStringError(
            llvm::formatv("output {0} overlaps input '{1}'", k, input.name));
    for (auto [j, other] : llvm::enumerate(outputs.take_front(k)))
      if (shareBytes(output, other))
        return llvm::createStringError(
            llvm::formatv("output {0} overlaps output {1}", k, j));
  }
  return llvm::Error::success();
}

llvm::Error copyToOutputs(ArrayRef<Tensor> results, ArrayRef<Tensor> outputs) {
  for (auto [k, result, output] : llvm::enumerate(results, outputs)) {
    if (output.getShape() != result.getShape())
      return llvm::createStringError(llvm::formatv(
          "output {0}: its shape is [{1}], but the result's is [{2}]", k,
          llvm::iterator_range(output.getShape()),
          llvm::iterator_range(result.getShape())));
    std::copy_n(result.getData(), result.getNumBytes(), output.getData());
  }
  return llvm::Error::success();
}

} // namespace mlir::tx
