// Charges the time between two marks to the first.

#include "tensor-opt/Compiler/Profile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::tx {

namespace {
using Clock = std::chrono::steady_clock;

struct ProfiledCall {
  struct Total {
    Profile::Duration time = {};
    uint64_t runs = 0;
  };

  void switchTo(const char *label) {
    Profile::Duration spent = Clock::now() - since;
    Total &total = totals[running];
    total.time += spent;
    ++total.runs;
    running = label;
    since = Clock::now();
  }

  llvm::MapVector<const char *, Total> totals;
  const char *running = nullptr;
  Clock::time_point since = Clock::now();
};
} // namespace

static thread_local ProfiledCall *currentCall = nullptr;

void Profile::mark(const char *label) {
  if (currentCall)
    currentCall->switchTo(label);
}

llvm::Error Profile::record(llvm::function_ref<llvm::Error()> call) {
  ProfiledCall times;
  llvm::SaveAndRestore recording(currentCall, &times);
  if (llvm::Error error = call())
    return error;
  times.switchTo(nullptr);
  for (auto [label, total] : times.totals) {
    auto [entry, isNew] = kernels.try_emplace(label);
    if (isNew || total.time < entry->second.time)
      entry->second = {label ? label : "", total.time, total.runs};
  }
  return llvm::Error::success();
}

std::vector<Profile::Kernel> Profile::getKernels() const {
  auto values = llvm::make_second_range(kernels);
  std::vector<Kernel> sorted(values.begin(), values.end());
  llvm::sort(sorted,
             [](const Kernel &a, const Kernel &b) { return a.time > b.time; });
  return sorted;
}

} // namespace mlir::tx
