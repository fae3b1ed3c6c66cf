// Whichever allocation of a call fails, the call ends in an error or in the
// right results, the model stays usable, and nothing is left on the heap.

#include "Heap.h"
#include "Subject.h"

#include "gtest/gtest.h"

namespace mlir::tx::test {

namespace {
/// The way of `Subject::open`, and whether the heap stays full.
class Allocations
    : public testing::TestWithParam<std::tuple<std::string, bool>> {};
} // namespace
INSTANTIATE_TEST_SUITE_P(Failing, Allocations,
                         testing::Combine(testing::Values("cpu", "interpreter",
                                                          "loaded", "library"),
                                          testing::Bool()),
                         [](const auto &info) {
                           return std::get<0>(info.param) +
                                  (std::get<1>(info.param) ? "FromThenOn"
                                                           : "Once");
                         });

static void failEachAllocation(const std::string &way, bool staysFull,
                               bool hasBadIndex) {
  // Enough work to start the threads, which the interpreter lacks.
  bool isCompiled = way != "interpreter";
  Inputs inputs(200, isCompiled ? 300'000 : 9, hasBadIndex);
  Outcome expected = Subject::open("interpreter")->call(inputs);
  ASSERT_EQ(expected.getError().empty(), !hasBadIndex) << expected;

  // A new model has no idle blocks, and so asks for more.
  std::unique_ptr<Subject> subject;
  auto renew = [&] {
    if (subject && !isCompiled)
      return;
    subject.reset();
    subject = Subject::open(way);
  };
  renew();
  ASSERT_EQ(subject->call(inputs), expected);
  renew();

  // LLVM is built without exceptions. If it runs out of memory in the middle of
  // another error, it loses that one and its text.
  int64_t mayLose = hasBadIndex && way != "library" ? 2 : 0;
  int64_t errors = 0;
  bool hasRefused = true;
  for (int64_t granted = 0; hasRefused; ++granted) {
    int64_t blocks = countHeapBlocks();
    Outcome outcome;
    {
      HeapFailure failure(granted, staysFull);
      outcome = subject->call(inputs);
      hasRefused = failure.hasRefused();
    }
    if (hasRefused &&
        outcome.getError().find("out of memory") != std::string_view::npos)
      ++errors;
    else
      ASSERT_EQ(outcome, expected) << "allocation " << granted;
    ASSERT_EQ(subject->call(inputs), expected)
        << "after allocation " << granted;
    renew();
    ASSERT_LE(countHeapBlocks(), blocks + mayLose)
        << "after allocation " << granted;
  }
  EXPECT_GT(errors, 0);
}

TEST_P(Allocations, InACallThatWouldSucceed) {
  auto [way, staysFull] = GetParam();
  failEachAllocation(way, staysFull, /*hasBadIndex=*/false);
}

TEST_P(Allocations, InACallThatFailsAnyway) {
  auto [way, staysFull] = GetParam();
  failEachAllocation(way, staysFull, /*hasBadIndex=*/true);
}

/// Whether all went well. Any error must be one of memory.
static bool describeModel() {
  bool isDone = true;
  auto note = [&](TxError *error) {
    if (error) {
      std::string_view message = txErrorGetMessage(error);
      EXPECT_NE(message.find("out of memory"), std::string_view::npos);
    }
    isDone &= !error;
    txErrorDestroy(error);
  };
  constexpr const char *kName = "a name that no string holds in itself";
  std::array<int64_t, 9> sizes = {1, 1, 1, 1, 1, 1, 1, 1, 1};
  TxTensor value = {TxInt64, sizes.size(), sizes.data(), sizes.data(), false};
  TxSource *source = nullptr;
  note(txSourceCreate(TxFormatMlir, kSubjectText.data(), kSubjectText.size(),
                      kName, &source));
  if (source)
    note(txSourceAddConstant(source, value));
  txSourceDestroy(source);
  TxOptions *options = txOptionsCreate();
  if (!options)
    return false;
  note(txOptionsSetEntry(options, kName));
  note(txOptionsAddOutput(options, kName));
  note(txOptionsPinShape(options, kName, sizes.size(), sizes.data()));
  note(txOptionsBind(options, kName, value));
  note(txOptionsSetCache(options, kName, 1));
  txOptionsDestroy(options);
  return isDone;
}

TEST(FailingAllocations, InSourcesAndOptions) {
  ASSERT_TRUE(describeModel());
  int64_t blocks = countHeapBlocks();
  bool hasRefused = true;
  for (int64_t granted = 0; hasRefused; ++granted) {
    bool isDone = false;
    {
      HeapFailure failure(granted, /*staysFull=*/false);
      isDone = describeModel();
      hasRefused = failure.hasRefused();
    }
    ASSERT_NE(isDone, hasRefused) << "allocation " << granted;
    ASSERT_EQ(countHeapBlocks(), blocks) << "allocation " << granted;
  }
}

} // namespace mlir::tx::test
