#include "Progress.h"

#include "Printable.h"
#include "Threads.h"

#include "tensor-opt/Compiler/CompileOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <atomic>
#include <cstdlib>
#include <sys/ioctl.h>
#include <tuple>
#include <unistd.h>

namespace mlir::tx {

static constexpr double kDefaultDelaySeconds = 2;
static constexpr std::chrono::milliseconds kTick(250);
static constexpr llvm::StringLiteral kEraseLine = "\r\x1B[K";

static std::atomic<bool> isLineTaken = false;

static bool canRedrawLine() {
  const char *kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) && (!kind || llvm::StringRef(kind) != "dumb");
}

static bool isBackgroundJob() {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

static size_t countColumns() {
  constexpr size_t kUsualColumns = 80;
  winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col ? size.ws_col : kUsualColumns;
}

/// `llvm::errs` would end the process if the terminal has gone.
static void writeToTerminal(llvm::StringRef text) {
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

static double getDelaySeconds() {
  const char *text = std::getenv("TX_PROGRESS_DELAY");
  double seconds = 0;
  return text && *text && llvm::to_float(text, seconds) ? seconds
                                                        : kDefaultDelaySeconds;
}

Progress::Progress(llvm::StringRef modelName, const CompileOptions &options) {
  // Remarks go to the same place.
  if (!options.showsProgress || options.remarks.handler || !canRedrawLine() ||
      isLineTaken.exchange(true))
    return;
  this->modelName = makePrintable(llvm::sys::path::filename(modelName));
  delay = std::chrono::duration<double>(getDelaySeconds());
  std::scoped_lock lock(mutex);
  ticker = tryToStartThread([this] { tick(); });
  if (ticker.joinable())
    draw();
  else
    isLineTaken = false;
}

Progress::~Progress() {
  if (!ticker.joinable())
    return;
  {
    std::scoped_lock lock(mutex);
    hasEnded = true;
  }
  ended.notify_one();
  ticker.join();
  if (!shown.empty() && !isAbandoned())
    writeToTerminal(kEraseLine);
  isLineTaken = false;
}

void Progress::begin(llvm::StringLiteral name, size_t steps) {
  std::scoped_lock lock(mutex);
  stage = name;
  stepsDone = 0;
  stepCount = steps;
  if (ticker.joinable())
    draw();
}

void Progress::finishStep() {
  std::scoped_lock lock(mutex);
  ++stepsDone;
}

void Progress::tick() {
  std::unique_lock lock(mutex);
  while (!ended.wait_for(lock, kTick, [&] { return hasEnded; }))
    draw();
}

void Progress::draw() {
  std::chrono::duration<double> elapsed = Clock::now() - start;
  if (elapsed < delay || isAbandoned() || isBackgroundJob())
    return;
  std::string state = ": " + stage.str();
  if (stepCount > 0)
    state += llvm::formatv(" {0}/{1}", stepsDone, stepCount);
  state += llvm::formatv(", {0} s", static_cast<int64_t>(elapsed.count()));

  // A line that wraps cannot be erased. No character is wider than its bytes.
  size_t room = countColumns() - 1;
  std::string line = "compiling " + modelName;
  size_t kept = room - std::min(room, state.size());
  while (kept > 0 && kept < line.size() && (line[kept] & 0xC0) == 0x80)
    --kept;
  line = (line.substr(0, kept) + state).substr(0, room);
  if (line != shown)
    writeToTerminal((kEraseLine + line).str());
  shown = line;
}

} // namespace mlir::tx
