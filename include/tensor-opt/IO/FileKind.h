// Tells what a file really is, for the message of a reader that cannot take it.

#ifndef TENSOR_OPT_IO_FILEKIND_H
#define TENSOR_OPT_IO_FILEKIND_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::tx {

/// The kinds that a reader without a magic number of its own must let pass.
inline constexpr llvm::StringLiteral kEmptyKind = "an empty file";
inline constexpr llvm::StringLiteral kTextKind = "a text file";
inline constexpr llvm::StringLiteral kUtf16Kind = "UTF-16 text";
inline constexpr llvm::StringLiteral kBytecodeKind = "MLIR bytecode";
inline constexpr llvm::StringLiteral kOnnxKind = "an ONNX model";
inline constexpr llvm::StringLiteral kGraphDefKind = "a GraphDef";

/// A phrase such as "a zip archive; unpack it first", or else an empty one.
llvm::StringRef identifyKind(llvm::StringRef bytes);

/// The error "not EXPECTED, but KIND".
llvm::Error refuseKind(llvm::StringRef bytes, const llvm::Twine &expected);

/// The error for a path whose extension is none of `expected`.
llvm::Error refuseExtension(llvm::StringRef path, const llvm::Twine &expected);

} // namespace mlir::tx

#endif // TENSOR_OPT_IO_FILEKIND_H
