// Sources from files and from memory.

#include "tensor-opt/Compiler/Source.h"

#include "Limits/Checks.h"
#include "Support/CopyToBuffer.h"

#include "tensor-opt/IO/FileKind.h"
#include "tensor-opt/InitAll.h"
#include "llvm/ADT/StringSwitch.h"

#include <optional>

namespace mlir::tx {

llvm::Expected<Source> Source::read(llvm::StringRef path) {
  auto format = llvm::StringSwitch<std::optional<SourceFormat>>(path)
                    .EndsWithLower(".mlir", SourceFormat::Mlir)
                    .EndsWithLower(".mlirbc", SourceFormat::Mlir)
                    .EndsWithLower(".onnx", SourceFormat::Onnx)
                    .EndsWithLower(".pb", SourceFormat::GraphDef)
                    .Default(std::nullopt);
  if (path.ends_with_insensitive(".so"))
    return llvm::createStringError(
        path + ": is compiled already: load it, or give it to tensor-run");
  if (!format)
    return llvm::createStringError(
        path + ": " +
        toString(refuseExtension(path, ".mlir, .mlirbc, .onnx or .pb")));
  // Not mapped: the file may have changed when a call imports it again.
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/true,
                                            /*IsVolatile=*/true);
  if (!buffer)
    return llvm::createStringError(path + ": " + buffer.getError().message());
  if (format == SourceFormat::Mlir) {
    DialectRegistry registry;
    registerTxDialects(registry);
    if (llvm::Error error = tryReadingBytecode(**buffer, registry))
      return error;
  }
  return Source{*format, std::move(*buffer), {}, {}};
}

Source Source::copy(SourceFormat format, llvm::StringRef bytes,
                    llvm::StringRef name) {
  return {format, copyToBuffer(bytes, name), {}, {}};
}

} // namespace mlir::tx
