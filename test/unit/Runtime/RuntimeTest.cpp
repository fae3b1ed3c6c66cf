// Calls of entry points that are written by hand.

#include "Runtime/Runtime.h"

#include "gtest/gtest.h"
#include <array>
#include <thread>

using namespace mlir::tx::runtime;

/// Returns `0, 1, ... n-1` for a scalar input `n`.
static int32_t iota(TxContext *context, const TxBuffer *inputs,
                    TxBuffer *outputs) {
  int64_t count = *static_cast<int64_t *>(inputs[0].data);
  void *data = context->allocate(context, count * sizeof(int64_t), "test");
  if (!data)
    return 1;
  TxTask fill = [](void *closure, int64_t begin, int64_t end, int64_t) {
    for (int64_t i = begin; i < end; ++i)
      static_cast<int64_t *>(closure)[i] = i;
  };
  context->parallelFor(context, fill, data, count, 1000);
  outputs[0].data = data;
  outputs[0].sizes[0] = count;
  return 0;
}

static CallResult callIota(Runtime &runtime, int64_t count) {
  int64_t size = 0;
  TxBuffer input{&count, nullptr}, output{nullptr, &size};
  return runtime.call(iota, {&input, 1}, {&output, 1});
}

static bool holdsIota(const CallResult &result, int64_t count) {
  const auto *data = static_cast<int64_t *>(result.outputs.at(0).get());
  for (int64_t i = 0; i < count; ++i)
    if (data[i] != i)
      return false;
  return true;
}

TEST(Runtime, CountsItsThreads) {
  EXPECT_EQ(Runtime(3).getThreadCount(), 3U);
  EXPECT_GE(Runtime().getThreadCount(), 1U);
  TxEntry reportWorkers = [](TxContext *context, const TxBuffer *, TxBuffer *) {
    return static_cast<int32_t>(context->workerCount);
  };
  EXPECT_EQ(Runtime(3).call(reportWorkers, {}, {}).error,
            "the model failed with status 3");
}

TEST(Runtime, OutputsOutliveTheRuntime) {
  auto runtime = std::make_unique<Runtime>(2);
  CallResult result = callIota(*runtime, 5000);
  runtime.reset();
  EXPECT_EQ(result.error, std::nullopt);
  EXPECT_TRUE(holdsIota(result, 5000));
}

TEST(Runtime, ReusesAnOutputOnlyOnceItIsDropped) {
  Runtime runtime(1);
  CallResult first = callIota(runtime, 100), second = callIota(runtime, 100);
  void *address = first.outputs[0].get();
  EXPECT_NE(second.outputs[0].get(), address);
  first.outputs.clear();
  EXPECT_EQ(callIota(runtime, 100).outputs[0].get(), address);
}

TEST(Runtime, DoesNotOwnACallersOutput) {
  TxEntry succeed = [](TxContext *, const TxBuffer *, TxBuffer *) { return 0; };
  int64_t element = 0;
  TxBuffer output{&element, nullptr};
  CallResult result = Runtime(1).call(succeed, {}, {&output, 1});
  EXPECT_EQ(result.outputs.at(0).get(), &element);
  EXPECT_EQ(result.outputs.at(0).use_count(), 0);
}

TEST(Runtime, ReportsAFailureAndTakesBackItsMemory) {
  TxEntry failing = [](TxContext *context, const TxBuffer *,
                       TxBuffer *outputs) {
    outputs[0].data = context->allocate(context, 800, "test");
    context->release(context, context->allocate(context, 64, "test"));
    std::array<int64_t, 2> values = {-7, 5};
    context->fail(context, "tx.gather at node '{}%s'",
                  "index {} is not in [0, {})", values.data());
    return 1;
  };
  Runtime runtime(1);
  TxBuffer output{};
  CallResult result = runtime.call(failing, {}, {&output, 1});
  EXPECT_EQ(result.error,
            "tx.gather at node '{}%s': index -7 is not in [0, 5)");
  EXPECT_TRUE(result.outputs.empty());
  EXPECT_EQ(callIota(runtime, 100).outputs[0].get(), output.data);
}

TEST(Runtime, ExplainsARefusedAllocation) {
  Runtime runtime(1);
  EXPECT_EQ(callIota(runtime, int64_t(1) << 50).error,
            "out of memory: cannot allocate 9007199254740992 bytes");
}

TEST(Runtime, ServesConcurrentCallers) {
  Runtime runtime(2);
  std::vector<std::jthread> callers(4);
  for (std::jthread &caller : callers)
    caller = std::jthread([&] {
      for (int64_t count = 0; count < 3000; count += 10)
        EXPECT_TRUE(holdsIota(callIota(runtime, count), count));
    });
}
