// Compares a program with what passes and compilers make of it.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_COMPARER_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_COMPARER_H

#include "Compiler/Code/Executable.h"
#include "Program.h"
#include "Runtime/Runtime.h"
#include "mlir/Pass/PassManager.h"

#include <optional>
#include <string>

namespace mlir::tx::test {

/// What the interpreter is compared with.
enum class Subject : uint8_t { Canonicalize, Simplify, Cpu, Vulkan, Cuda };
inline constexpr size_t kNumSubjects = 5;

StringRef getName(Subject subject);

struct Fault {
  enum class Kind : uint8_t {
    Crash,
    Timeout,
    CompileError,
    RunError,
    WrongValue,
    /// No fault of ours: the device cannot run the program.
    DeviceLimit
  };

  Kind kind;
  std::string message;
};

/// The `-mcpu` for the program of `seed`, or none for the host's own.
StringRef chooseCpu(uint64_t seed);

/// Uses a driver, so a process that forks afterwards must not compare.
class Comparer {
public:
  explicit Comparer(MLIRContext &context);

  /// Runs `changed` as `subject`, and holds it to the interpreter's results
  /// for `original`. The two differ only where a fault is planted.
  std::optional<Fault> compare(const Program &original, const Program &changed,
                               Subject subject, StringRef cpu);

private:
  std::optional<Fault> compareRewritten(const Program &original,
                                        const Program &changed,
                                        PassManager &passes);
  std::optional<Fault> compareCompiled(const Program &original,
                                       const Program &changed, Device device,
                                       StringRef cpu);

  PassManager canonicalize;
  PassManager simplify;
  runtime::Runtime runtime{3};
  /// A GPU closes with its last user, and is slow to open.
  SmallVector<std::unique_ptr<Executable>> gpuUsers;
  std::string diagnostic;
  ScopedDiagnosticHandler handler;
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_COMPARER_H
