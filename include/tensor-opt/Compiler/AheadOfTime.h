// From a model to files that are used in another process.

#ifndef TENSOR_OPT_COMPILER_AHEADOFTIME_H
#define TENSOR_OPT_COMPILER_AHEADOFTIME_H

#include "tensor-opt/Codegen/Cpu/Target.h"
#include "tensor-opt/Compiler/CompileOptions.h"

#include <optional>
#include <string>

namespace mlir::tx {

/// A library and an object hold the runtime, and have the ABI of
/// `tensor-opt-c/Library.h`. The others are the generated code alone.
enum class Artifact : uint8_t { Library, Object, LlvmIr, Assembly, Ptx, Spirv };

struct AheadOfTimeOptions : CompileOptions {
  Artifact artifact = Artifact::Library;
  /// Runs the model, or a GPU's host code.
  CpuTarget cpu;
  /// If not empty, the ABI is also exported as `txGetLibrary_<name>`, and from
  /// an object only so.
  std::string name;
};

/// How every generated header starts.
inline constexpr llvm::StringLiteral kHeaderMark =
    "// Written by tensor-compile";

struct CompiledFiles {
  std::string artifact;
  /// For a library or an object. It includes only standard headers.
  std::optional<std::string> header;
};

/// The same arguments give the same bytes. Fails for a model that would
/// specialize, and says which input to pin or bind.
llvm::Expected<CompiledFiles>
compileAheadOfTime(const Source &source, const AheadOfTimeOptions &options);

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_AHEADOFTIME_H
