// A result as one line.

#include "Report.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/Support/Format.h"

#include <algorithm>

namespace mlir::tx {

static constexpr int64_t kMaxPrintedElements = 8;

void printSummary(const Tensor &tensor, raw_ostream &os) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  int64_t count = std::min(tensor.getNumElements(), kMaxPrintedElements);
  Tensor head(tensor.getElementType(), {count},
              std::shared_ptr<void>(tensor.getData(), [](void *) {}));
  DenseElementsAttr elements = toElementsAttr(&context, head);
  Type type = elements.getElementType();
  os << tensor.describeType() << " [";
  llvm::interleaveComma(elements.getValues<Attribute>(), os,
                        [&](Attribute attr) {
                          if (auto real = dyn_cast<FloatAttr>(attr))
                            os << llvm::format("%g", real.getValueAsDouble());
                          else if (auto flag = dyn_cast<BoolAttr>(attr))
                            os << (flag.getValue() ? "true" : "false");
                          else
                            cast<IntegerAttr>(attr).getValue().print(
                                os, !type.isUnsignedInteger());
                        });
  os << (count < tensor.getNumElements() ? ", ...]" : "]");
}

} // namespace mlir::tx
