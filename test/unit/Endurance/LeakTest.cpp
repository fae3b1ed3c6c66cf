// Calls, compilations and loads, with errors among them, leave the process as
// they found it.

#include "../LongRun.h"
#include "Heap.h"
#include "Subject.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "gtest/gtest.h"

#include <filesystem>
#include <fstream>
#include <thread>

namespace mlir::tx::test {

namespace {
struct Usage {
  static Usage measure();

  int64_t heapBytes;
  int64_t descriptors;
  int64_t threads;
  int64_t mappings;
};

class Leaks : public testing::TestWithParam<std::string> {};
} // namespace
INSTANTIATE_TEST_SUITE_P(No, Leaks,
                         testing::Values("cpu", "interpreter", "loaded",
                                         "library"),
                         [](const auto &info) { return info.param; });

static int64_t countEntries(const char *folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

Usage Usage::measure() {
  int64_t heapBytes = countHeapBytes();
  std::ifstream maps("/proc/self/maps");
  return {heapBytes, countEntries("/proc/self/fd"),
          countEntries("/proc/self/task"),
          std::count(std::istreambuf_iterator<char>(maps), {}, '\n')};
}

/// `work` is run a few times to fill the caches, and then `count` times.
/// Malloc's rounding may add a byte for each, while a lost block has at
/// least 24.
static void expectFlat(int64_t count, int64_t heapSlack,
                       llvm::function_ref<void(int64_t)> work) {
  work(std::max<int64_t>(count / 10, 4));
  Usage before = Usage::measure();
  work(count);
  Usage after = Usage::measure();
  EXPECT_LE(after.heapBytes - before.heapBytes, heapSlack + count);
  EXPECT_EQ(after.descriptors, before.descriptors);
  // A thread that has been joined may still be listed for a moment.
  EXPECT_LE(after.threads - before.threads, 1);
  // The C library may open an arena, and keep a stack.
  EXPECT_LE(after.mappings - before.mappings, 8);
  testing::Test::RecordProperty(
      "heapGrowth", std::to_string(after.heapBytes - before.heapBytes));
}

TEST_P(Leaks, AfterCallsFromSeveralThreads) {
  constexpr int64_t kCallers = 4;
  constexpr int64_t kKinds = 61;
  auto makeInputs = [](int64_t kind) {
    return Inputs(1 + kind * 5 % 23, 1 + kind, /*isBad=*/kind % 4 == 0);
  };
  std::vector<Outcome> expected;
  std::unique_ptr<Subject> oracle = Subject::open("interpreter");
  for (int64_t kind = 0; kind < kKinds; ++kind) {
    Inputs inputs = makeInputs(kind);
    expected.push_back(oracle->call(inputs));
  }
  std::unique_ptr<Subject> subject = Subject::open(GetParam());
  Inputs first = makeInputs(0);
  ASSERT_EQ(subject->call(first), expected[0]);

  // The pool's idle blocks follow how many calls happen to overlap.
  constexpr int64_t kPoolSlack = 48 << 10;
  expectFlat(isLongRun() ? 100'000 : 8'000, kPoolSlack, [&](int64_t count) {
    std::vector<std::jthread> callers;
    callers.reserve(kCallers);
    for (int64_t caller = 0; caller < kCallers; ++caller)
      callers.emplace_back([&, caller] {
        for (int64_t k = caller; k < count; k += kCallers) {
          Inputs inputs = makeInputs(k % kKinds);
          ASSERT_EQ(subject->call(inputs), expected[k % kKinds]);
        }
      });
  });
}

TEST_P(Leaks, AfterLoadsAndDrops) {
  // Large enough to start the model's threads.
  Inputs inputs(9, GetParam() == "interpreter" ? 9 : 300'000);
  Outcome expected = Subject::open("interpreter")->call(inputs);
  expectFlat(isLongRun() ? 1000 : 20, /*heapSlack=*/256, [&](int64_t count) {
    for (int64_t k = 0; k < count; ++k)
      ASSERT_EQ(Subject::open(GetParam())->call(inputs), expected);
  });
}

TEST(NoLeaks, AfterCompilationsAndDrops) {
  // No two programs are the same. Some fail to parse, and some to compile.
  int64_t size = 100;
  expectFlat(isLongRun() ? 1000 : 12, /*heapSlack=*/256, [&](int64_t count) {
    for (int64_t k = 0; k < count; ++k) {
      std::string op = k % 8 == 2   ? "tx.frobnicate %x : !t"
                       : k % 8 == 3 ? "call @missing(%x) : (!t) -> !t"
                                    : "tx.neg %x : !t";
      std::string text = "!t = tensor<" + std::to_string(++size) +
                         "xf32>\nfunc.func private @missing(!t) -> !t\n"
                         "func.func @main(%x: !t) -> !t { %y = " +
                         op + "\nreturn %y : !t }";
      std::string message;
      TxModel *model = compileText(text, "cpu", message);
      ASSERT_EQ(model != nullptr, op.starts_with("tx.neg")) << message;
      txModelDestroy(model);
    }
  });
}

} // namespace mlir::tx::test
