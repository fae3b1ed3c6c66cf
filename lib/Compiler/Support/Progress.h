// A line on the terminal that says what a long compilation is doing.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_PROGRESS_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_PROGRESS_H

#include "Support/Interrupt.h"

#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace mlir::tx {

struct CompileOptions;

/// Appears on standard error, if that is a terminal, after the seconds in
/// `TX_PROGRESS_DELAY`, and is erased at the end. One compilation at a time has
/// the line. Thread-safe, and for use under a `ForkGuard`.
class Progress {
public:
  Progress(llvm::StringRef modelName, const CompileOptions &options);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  /// Starts a stage. It has no count if `steps` is 0.
  void begin(llvm::StringLiteral name, size_t steps = 0);
  void finishStep();

private:
  using Clock = std::chrono::steady_clock;

  void tick();
  void draw();

  /// The terminal is then no longer this compilation's.
  InterruptCheck isAbandoned = isInterrupted;
  std::string modelName;
  Clock::time_point start = Clock::now();
  std::chrono::duration<double> delay = {};
  /// Runs if this has the line, since one step may take seconds.
  std::thread ticker;

  std::mutex mutex;
  std::condition_variable ended;
  bool hasEnded = false;
  llvm::StringRef stage = "importing";
  size_t stepsDone = 0;
  size_t stepCount = 0;
  std::string shown;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_PROGRESS_H
