// Follows the editor's documents, and opens each version anew in the server:
// whole if it is within the limits, and else empty.

#include "InputGuard.h"

#include "Limits/Checks.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

namespace json = llvm::json;
namespace lsp = llvm::lsp;

namespace mlir::tx {

InputGuard::InputGuard(const DialectRegistry &registry)
    : registry(registry), editor(input, llvm::outs()) {
  cookie_io_functions_t functions = {};
  functions.read = [](void *self, char *buffer, size_t size) -> ssize_t {
    return static_cast<InputGuard *>(self)->read(buffer, size);
  };
  stdin = fopencookie(this, "r", functions);
  if (!stdin)
    llvm::report_bad_alloc_error("cannot open a stream");
}

InputGuard::~InputGuard() { std::fclose(std::exchange(stdin, input)); }

/// The server's flag, which exists only while it runs.
static lsp::JSONStreamStyle getStyle() {
  return *static_cast<llvm::cl::opt<lsp::JSONStreamStyle> *>(
      llvm::cl::getRegisteredOptions().lookup("input-style"));
}

static std::string frame(const std::string &message) {
  if (getStyle() == lsp::JSONStreamStyle::Delimited)
    return message + "\n// -----\n";
  return "Content-Length: " + std::to_string(message.size()) + "\r\n\r\n" +
         message;
}

size_t InputGuard::read(char *buffer, size_t size) {
  while (position == screened.size()) {
    if (auto diagnostics = std::exchange(refusal, std::nullopt))
      editor.notify("textDocument/publishDiagnostics", *diagnostics);
    lsp::JSONTransportInputOverFile reader(input, getStyle());
    if (reader.isEndOfInput() || reader.hasError())
      return 0;
    std::string message;
    if (failed(reader.readMessage(message)))
      continue;
    message = screen(std::move(message));
    screened = message.empty() ? "" : frame(message);
    position = 0;
  }
  size_t count = screened.copy(buffer, size, position);
  position += count;
  return count;
}

template <typename T>
static std::optional<T> parseAs(const json::Value *value) {
  json::Path::Root root;
  if (T result; value && fromJSON(*value, result, root))
    return result;
  return std::nullopt;
}

// What is malformed is passed on, for the server to complain of.
std::string InputGuard::screen(std::string message) {
  std::optional<json::Value> parsed = expectedToOptional(json::parse(message));
  const json::Object *fields = parsed ? parsed->getAsObject() : nullptr;
  if (!fields)
    return message;
  StringRef method = fields->getString("method").value_or("");
  const json::Value *params = fields->get("params");

  if (method == "textDocument/didOpen") {
    if (auto opened = parseAs<lsp::DidOpenTextDocumentParams>(params)) {
      const lsp::TextDocumentItem &document = opened->textDocument;
      documents[document.uri.file()] = document.text;
      return open(document.uri, document.version);
    }
  } else if (method == "textDocument/didChange") {
    auto changed = parseAs<lsp::DidChangeTextDocumentParams>(params);
    auto text = changed ? documents.find(changed->textDocument.uri.file())
                        : documents.end();
    if (text == documents.end())
      return message;
    if (failed(lsp::TextDocumentContentChangeEvent::applyTo(
            changed->contentChanges, text->second)))
      text->second.clear();
    return open(changed->textDocument.uri, changed->textDocument.version);
  } else if (method == "textDocument/didClose") {
    if (auto closed = parseAs<lsp::DidCloseTextDocumentParams>(params))
      documents.erase(closed->textDocument.uri.file());
  } else if (method == "mlir/convertFromBytecode" && fields->get("id")) {
    auto file = parseAs<lsp::TextDocumentIdentifier>(params);
    if (file && refuseFile(file->uri, *fields->get("id")))
      return "";
  }
  return message;
}

std::string InputGuard::open(const lsp::URIForFile &uri, int64_t version) {
  std::string text = documents[uri.file()];
  // To the editor, a byte-order mark is one character.
  if (StringRef mark = "\xEF\xBB\xBF"; text.starts_with(mark))
    text.replace(0, mark.size(), " ");
  if (std::optional<lsp::Diagnostic> fault = findFault({text, uri.file()})) {
    refusal.emplace(uri, version).diagnostics = {*fault};
    text.clear();
  }
  json::Object document{{"uri", uri},
                        {"languageId", "mlir"},
                        {"version", version},
                        {"text", std::move(text)}};
  return llvm::debugString(json::Value(json::Object{
      {"jsonrpc", "2.0"},
      {"method", "textDocument/didOpen"},
      {"params", json::Object{{"textDocument", std::move(document)}}}}));
}

bool InputGuard::refuseFile(const lsp::URIForFile &uri, json::Value id) {
  auto file = llvm::MemoryBuffer::getFile(uri.file());
  std::optional<lsp::Diagnostic> fault =
      file ? findFault(**file) : std::nullopt;
  if (fault)
    editor.reply(std::move(id),
                 llvm::make_error<lsp::LSPError>(
                     fault->message, lsp::ErrorCode::RequestFailed));
  return fault.has_value();
}

std::optional<lsp::Diagnostic>
InputGuard::findFault(llvm::MemoryBufferRef source) {
  lsp::Diagnostic fault;
  fault.severity = lsp::DiagnosticSeverity::Error;
  fault.source = "mlir";
  if (llvm::Error error = tryReadingBytecode(source, registry)) {
    fault.message = toString(std::move(error));
    return fault;
  }
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.getDiagEngine().registerHandler([&](Diagnostic &diagnostic) {
    fault.message = diagnostic.str();
    auto place = dyn_cast<FileLineColLoc>(diagnostic.getLocation());
    if (place && place.getLine() != 0)
      fault.range = lsp::Position(static_cast<int>(place.getLine()) - 1,
                                  static_cast<int>(place.getColumn()));
  });
  if (failed(checkSyntaxLimits(source, &context)))
    return fault;
  return std::nullopt;
}

} // namespace mlir::tx
