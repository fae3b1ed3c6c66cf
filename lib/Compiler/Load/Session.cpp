// Spells a diagnostic as one message.

#include "Session.h"

#include "Codegen/Common/Kernel.h"
#include "Compiler/Support/MemoryMargin.h"
#include "Compiler/Support/Threads.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Remarks.h"
#include "tensor-opt/InitAll.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

namespace mlir::tx {

static std::string describePlace(Location loc, StringRef modelName) {
  auto position = loc->findInstanceOf<FileLineColLoc>();
  if (position && position.getLine() != 0)
    return llvm::formatv("{0}:{1}:{2}", position.getFilename().getValue(),
                         position.getLine(), position.getColumn());
  if (auto node = loc->findInstanceOf<NameLoc>())
    return llvm::formatv("{0}: node '{1}'", modelName,
                         node.getName().getValue());
  return modelName.str();
}

namespace {
/// Says each thing once, though an op may have become several kernels.
class RemarkPrinter : public remark::detail::MLIRRemarkStreamerBase {
public:
  RemarkPrinter(const RemarkOptions &options, StringRef modelName)
      : handler(options.handler), modelName(modelName) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    std::string line = describePlace(remark.getLocation(), modelName) + ": ";
    for (const auto &argument : remark.getArgs())
      line += argument.val + " ";
    line += ("[" + remark.getCategoryName() + "]").str();
    if (printed.insert(line).second)
      handler(line);
  }

private:
  std::function<void(StringRef)> handler;
  std::string modelName;
  llvm::StringSet<> printed;
};
} // namespace

Session::Session(StringRef modelName)
    : context(MLIRContext::Threading::DISABLED), modelName(modelName) {
  DialectRegistry registry;
  registerTxDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { record(diagnostic); });
}

llvm::Error Session::showRemarks(const RemarkOptions &options) {
  if (!options.handler)
    return llvm::Error::success();
  if (std::string reason; !llvm::Regex(options.filter).isValid(reason))
    return llvm::createStringError("the filter of remarks, '" + options.filter +
                                   "', is no regular expression: " + reason);
  if (failed(remark::enableOptimizationRemarks(
          context, std::make_unique<RemarkPrinter>(options, modelName),
          std::make_unique<remark::RemarkEmittingPolicyAll>(),
          {options.filter, "", "", "", ""})))
    return getError();
  return llvm::Error::success();
}

void Session::useThreads(ModuleOp module, unsigned threads) {
  constexpr int64_t kMinOps = 64;
  unsigned cpus = llvm::hardware_concurrency().compute_thread_count();
  threads = threads ? std::min(threads, cpus) : cpus;
  // Remarks would come in any order.
  if (threads == 1 || countOps(module) < kMinOps || context.getRemarkEngine())
    return;
  while (threads > 1 && !hasMemoryForThreads(threads))
    threads /= 2;
  // LLVM's pool ends the process if it is refused a thread.
  threads = countAvailableThreads(threads);
  if (threads > 1)
    context.setThreadPool(pool.emplace(llvm::hardware_concurrency(threads)));
}

void Session::record(Diagnostic &diagnostic) {
  if (message.empty() && diagnostic.getSeverity() == DiagnosticSeverity::Error)
    message = describePlace(diagnostic.getLocation(), modelName) + ": " +
              diagnostic.str();
}

llvm::Error Session::getError() const {
  return llvm::createStringError(
      message.empty() ? modelName + ": cannot be loaded or compiled" : message);
}

} // namespace mlir::tx
