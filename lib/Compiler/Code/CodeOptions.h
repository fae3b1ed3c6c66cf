// How code is made, whatever it is for.

#ifndef TENSOR_OPT_LIB_COMPILER_CODE_CODEOPTIONS_H
#define TENSOR_OPT_LIB_COMPILER_CODE_CODEOPTIONS_H

namespace mlir::tx {

class Progress;

struct CodeOptions {
  /// Has code for the CPU report to a `Profile`. Only the JIT can link it.
  bool isProfiled = false;
  /// May be null.
  Progress *progress = nullptr;
  /// No IR of the context is read afterwards, not even the module that is
  /// compiled, so its resources are freed once the passes have replaced them.
  bool mayFreeBlobs = false;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_CODE_CODEOPTIONS_H
