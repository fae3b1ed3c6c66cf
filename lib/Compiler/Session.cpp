// Spells a diagnostic as one message.

#include "Session.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "tensor-opt/Compiler/Executable.h"
#include "llvm/Support/FormatVariadic.h"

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

Session::Session(StringRef modelName)
    : context(MLIRContext::Threading::DISABLED), modelName(modelName) {
  DialectRegistry registry;
  registerCompilerDialects(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  context.getDiagEngine().registerHandler(
      [this](Diagnostic &diagnostic) { record(diagnostic); });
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
