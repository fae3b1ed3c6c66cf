// Errors and results, each as one line.

#include "Report.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>

namespace mlir::tx {

static constexpr int64_t kMaxPrintedElements = 8;

static std::string describePlace(Location loc, StringRef modelPath) {
  auto position = loc->findInstanceOf<FileLineColLoc>();
  if (position && position.getLine() != 0)
    return llvm::formatv("{0}:{1}:{2}", position.getFilename().getValue(),
                         position.getLine(), position.getColumn());
  if (auto node = loc->findInstanceOf<NameLoc>())
    return llvm::formatv("{0}: node '{1}'", modelPath,
                         node.getName().getValue());
  return modelPath.str();
}

FirstError::FirstError(MLIRContext *context, StringRef modelPath)
    : modelPath(modelPath), handler(context, [this](Diagnostic &diagnostic) {
        if (message.empty() &&
            diagnostic.getSeverity() == DiagnosticSeverity::Error)
          message = describePlace(diagnostic.getLocation(), this->modelPath) +
                    ": " + diagnostic.str();
      }) {}

llvm::Error FirstError::take() const {
  return llvm::createStringError(
      message.empty() ? modelPath + ": cannot be loaded or compiled" : message);
}

void printSummary(MLIRContext *context, const Tensor &tensor, raw_ostream &os) {
  int64_t count = std::min(tensor.getNumElements(), kMaxPrintedElements);
  Tensor head(tensor.getElementType(), {count},
              std::shared_ptr<void>(tensor.getData(), [](void *) {}));
  DenseElementsAttr elements = toElementsAttr(context, head);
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
