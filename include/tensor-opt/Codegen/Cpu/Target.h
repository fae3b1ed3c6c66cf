// The CPU that code is generated for.

#ifndef TENSOR_OPT_CODEGEN_CPU_TARGET_H
#define TENSOR_OPT_CODEGEN_CPU_TARGET_H

#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir::tx {

/// The names are LLVM's. With none of them it is the host. Otherwise what is
/// left out is the host's triple, its baseline CPU, and no further feature.
struct CpuTarget {
  std::string triple;
  std::string cpu;
  std::string features;
  /// The width of vectors, or 0 for that of the widest registers.
  unsigned vectorBits = 0;

  bool operator==(const CpuTarget &) const = default;

  /// For position-independent code. The program must have registered LLVM's
  /// back end, unless it is the host's.
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine() const;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_CODEGEN_CPU_TARGET_H
