// A model as its framework, or MLIR, has serialized it.

#ifndef TENSOR_OPT_COMPILER_SOURCE_H
#define TENSOR_OPT_COMPILER_SOURCE_H

#include "tensor-opt/Import/ExternalData.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <optional>
#include <vector>

namespace mlir::tx {

/// `Mlir` is text or bytecode, and `Torch` the JSON that `importTorch` reads.
enum class SourceFormat : uint8_t { Mlir, Onnx, GraphDef, Torch };

/// By the extension, in either case.
std::optional<SourceFormat> findSourceFormat(llvm::StringRef path);

/// Copies of a source share its bytes. `read` and `copy` fork, if those are
/// bytecode, to find out whether MLIR's reader survives them.
struct Source {
  /// Reads a `.mlir`, `.mlirbc`, `.onnx` or `.pb` file.
  static llvm::Expected<Source> read(llvm::StringRef path);

  /// Copies `bytes`. `name` stands for the model's path.
  static llvm::Expected<Source> copy(SourceFormat format, llvm::StringRef bytes,
                                     llvm::StringRef name);

  llvm::StringRef getName() const { return buffer->getBufferIdentifier(); }

  SourceFormat format;
  std::shared_ptr<const llvm::MemoryBuffer> buffer;
  /// What a `Torch` graph refers to by position.
  std::vector<Tensor> constants;
  /// Those of an `Onnx` model that need not be looked for beside it.
  ExternalFiles externalFiles;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_SOURCE_H
