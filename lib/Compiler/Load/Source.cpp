// Sources from files and from memory.

#include "tensor-opt/Compiler/Source.h"

#include "Compiler/Support/ForkGuard.h"
#include "Limits/Checks.h"
#include "Support/AtPath.h"
#include "Support/CopyToBuffer.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "tensor-opt/IO/FileKind.h"
#include "tensor-opt/InitAll.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::tx {

static llvm::Expected<Source> admit(Source source) {
  if (source.format == SourceFormat::Mlir && isBytecode(*source.buffer)) {
    ForkGuard guard;
    DialectRegistry registry;
    registerTxDialects(registry);
    if (llvm::Error error = tryReadingBytecode(*source.buffer, registry))
      return error;
  }
  return source;
}

std::optional<SourceFormat> findSourceFormat(llvm::StringRef path) {
  return llvm::StringSwitch<std::optional<SourceFormat>>(path)
      .EndsWithLower(".mlir", SourceFormat::Mlir)
      .EndsWithLower(".mlirbc", SourceFormat::Mlir)
      .EndsWithLower(".onnx", SourceFormat::Onnx)
      .EndsWithLower(".pb", SourceFormat::GraphDef)
      .Default(std::nullopt);
}

llvm::Expected<Source> Source::read(llvm::StringRef path) {
  std::optional<SourceFormat> format = findSourceFormat(path);
  if (path.ends_with_insensitive(".so"))
    return llvm::createStringError(
        path + ": is compiled already: load it, or give it to tensor-run");
  if (!format)
    return atPath(path, refuseExtension(path, ".mlir, .mlirbc, .onnx or .pb"));
  // Not mapped: the file may have changed when a call imports it again.
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/true,
                                            /*IsVolatile=*/true);
  if (!buffer)
    return atPath(path, llvm::errorCodeToError(buffer.getError()));
  return admit({*format, std::move(*buffer), {}, {}});
}

llvm::Expected<Source> Source::copy(SourceFormat format, llvm::StringRef bytes,
                                    llvm::StringRef name) {
  return admit({format, copyToBuffer(bytes, name), {}, {}});
}

} // namespace mlir::tx
