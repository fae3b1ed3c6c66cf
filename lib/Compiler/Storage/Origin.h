// What machine code depends on besides its program.

#ifndef TENSOR_OPT_LIB_COMPILER_STORAGE_ORIGIN_H
#define TENSOR_OPT_LIB_COMPILER_STORAGE_ORIGIN_H

#include <string>

namespace mlir::tx {

/// The compiler that made some code, and the CPU on which it did.
struct Origin {
  /// That of the code which this process compiles.
  static const Origin &getCurrent();

  /// Whether it is this very build, whose runtime alone the code can call.
  bool isThisBuild() const;
  /// Whether this CPU has all that the code may use.
  bool suitsThisCpu() const;

  /// The linker's build ids of the compiler and of LLVM. Empty if the compiler
  /// has none, and so cannot tell itself from another build.
  std::string build;
  std::string triple;
  std::string cpu;
  std::string features;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_STORAGE_ORIGIN_H
