// A result as one line, and a profile as a table.

#include "Report.h"

#include "Compiler/Support/Printable.h"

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

void printProfile(const Profile &profile, size_t calls, raw_ostream &os) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  std::vector<Profile::Kernel> kernels = profile.getKernels();
  Milliseconds total = {};
  for (const Profile::Kernel &kernel : kernels)
    total += kernel.time;
  os << llvm::format("profile: total_ms=%.4f best_of=%zu\n", total.count(),
                     calls)
     << "        ms  share   calls  result and nodes\n";
  for (const auto &[label, time, runs] : kernels) {
    os << llvm::format("%10.4f %5.1f%% ", Milliseconds(time).count(),
                       total.count() > 0 ? 100 * time / total : 0);
    if (label.empty())
      os << "      -  (between kernels)\n";
    else
      os << llvm::format_decimal(static_cast<int64_t>(runs), 7) << "  "
         << makePrintable(label) << "\n";
  }
}

} // namespace mlir::tx
