// Keeps from upstream's language server what its parser would not survive.

#ifndef TENSOR_OPT_TOOLS_TENSOR_LSP_SERVER_INPUTGUARD_H
#define TENSOR_OPT_TOOLS_TENSOR_LSP_SERVER_INPUTGUARD_H

#include "mlir/IR/DialectRegistry.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/LSP/Transport.h"

#include <cstdio>
#include <optional>
#include <string>

namespace mlir::tx {

/// Upstream's server has no hook before it parses, so this stands in for
/// `stdin` while it lives. The server asks it for a message only when it has
/// answered the last, so the two can share `stdout`.
class InputGuard {
public:
  explicit InputGuard(const DialectRegistry &registry);
  InputGuard(const InputGuard &) = delete;
  InputGuard &operator=(const InputGuard &) = delete;
  ~InputGuard();

private:
  size_t read(char *buffer, size_t size);
  /// What the server gets in place of `message`: nothing, if that is empty.
  std::string screen(std::string message);
  std::string open(const llvm::lsp::URIForFile &uri, int64_t version);
  /// Replies in the server's place if the file is refused.
  bool refuseFile(const llvm::lsp::URIForFile &uri, llvm::json::Value id);
  std::optional<llvm::lsp::Diagnostic> findFault(llvm::MemoryBufferRef source);

  const DialectRegistry &registry;
  std::FILE *input = stdin;
  /// For its half that writes.
  llvm::lsp::JSONTransport editor;
  llvm::StringMap<std::string> documents;
  /// Follows the server's own diagnostics, to replace them.
  std::optional<llvm::lsp::PublishDiagnosticsParams> refusal;
  std::string screened;
  size_t position = 0;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_TOOLS_TENSOR_LSP_SERVER_INPUTGUARD_H
