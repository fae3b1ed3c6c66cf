// The Vulkan runtime's memory, transfers and errors.

#include "Runtime/Gpu/Vulkan/VulkanShader.h"
#include "VulkanFixture.h"

#include <numeric>
#include <thread>

using namespace mlir::tx::runtime;

using VulkanRuntimeTest = VulkanFixture;

static constexpr uint64_t kMebibyte = 1 << 20;

TEST_F(VulkanRuntimeTest, TransfersMoreThanTheStagingBufferHolds) {
  std::vector<uint32_t> values(5 * kMebibyte + 3);
  std::iota(values.begin(), values.end(), 0);
  DeviceAddress small = uploadValues<uint8_t>(*queue, {1, 2, 3});
  DeviceAddress large = uploadValues(*queue, values);
  DeviceAddress copy = 0;
  expectSuccess(queue->allocate(21 * kMebibyte, copy));
  expectSuccess(queue->copy(copy, large, values.size() * sizeof(uint32_t)));
  EXPECT_TRUE(downloadValues<uint32_t>(*queue, copy, values.size()) == values);
  uint8_t last = 0;
  expectSuccess(queue->download(&last, small, 2, 1));
  EXPECT_EQ(last, 3);
}

TEST_F(VulkanRuntimeTest, JoinsReleasedNeighbours) {
  DeviceAddress parts[4];
  for (DeviceAddress &part : parts)
    expectSuccess(queue->allocate(kMebibyte, part));
  for (int k : {0, 2, 1})
    queue->release(parts[k]);
  expectSuccess(queue->wait());
  DeviceAddress whole = 0;
  expectSuccess(queue->allocate(3 * kMebibyte, whole));
  EXPECT_EQ(whole, parts[0]);
}

TEST_F(VulkanRuntimeTest, KeepsReleasedMemoryFromOtherCallsUntilItsWorkIsDone) {
  std::unique_ptr<Queue> other;
  expectSuccess(openVulkanQueue(0, other));
  DeviceAddress first = uploadValues<int>(*queue, {1});
  queue->release(first);
  DeviceAddress second = uploadValues<int>(*other, {2});
  expectSuccess(other->wait());
  EXPECT_EQ(uploadValues<int>(*queue, {3}), first);
  expectSuccess(queue->wait());
  EXPECT_EQ(downloadValues<int>(*other, second, 1)[0], 2);
}

TEST_F(VulkanRuntimeTest, ServesThreadsAtOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([thread] {
      for (int call = 1; call <= 25; ++call) {
        std::unique_ptr<Queue> own;
        expectSuccess(openVulkanQueue(0, own));
        std::vector<int> values(100 * call, 100 * thread + call);
        DeviceAddress address = uploadValues(*own, values);
        EXPECT_TRUE(downloadValues<int>(*own, address, values.size()) ==
                    values);
        own->release(address);
      }
    });
  }
}

TEST_F(VulkanRuntimeTest, SurvivesAnAllocationThatIsTooLarge) {
  DeviceAddress address = 0;
  EXPECT_TRUE(mentions(queue->allocate(uint64_t(1) << 62, address),
                       "cannot allocate 4611686018427387904 bytes"));
  address = uploadValues<int>(*queue, {7});
  EXPECT_EQ(downloadValues<int>(*queue, address, 1)[0], 7);
}

TEST_F(VulkanRuntimeTest, FailsOnAMessageOfTheValidationLayer) {
  // A copy onto itself overlaps.
  DeviceAddress address = uploadValues<int>(*queue, {1, 2});
  expectSuccess(queue->copy(address, address, 8));
  EXPECT_TRUE(mentions(queue->wait(), "validation layer reports"));
}

/// A header, and then `instructions`.
static std::vector<uint32_t> makeModule(std::vector<uint32_t> instructions) {
  instructions.insert(instructions.begin(), {0x07230203, 0x10500, 0, 2, 0});
  return instructions;
}

static constexpr uint32_t kCapability = 2 << 16 | 17;
static constexpr uint32_t kExecutionMode = 4 << 16 | 16;

TEST(VulkanShaderTest, NamesTheMissingFeature) {
  std::vector<uint32_t> words = makeModule({kCapability, 39, kCapability, 10});
  vulkan::ShaderFeatures features;
  EXPECT_TRUE(mentions(adaptShader(words, features), "shaderInt8"));
  features.int8 = true;
  EXPECT_TRUE(mentions(adaptShader(words, features), "shaderFloat64"));
  features.float64 = true;
  expectSuccess(adaptShader(words, features));
}

TEST(VulkanShaderTest, DropsOnlyTheFloatControlsThatAreMissing) {
  std::vector<uint32_t> words = makeModule(
      {kCapability, 4464, kCapability, 4467, kExecutionMode, 1, 4459, 32,
       kExecutionMode, 1, 4459, 64, kExecutionMode, 1, 4462, 32});
  vulkan::ShaderFeatures features;
  features.keepsDenormals.onFloat64 = true;
  expectSuccess(adaptShader(words, features));
  EXPECT_EQ(words,
            makeModule({kCapability, 4464, kExecutionMode, 1, 4459, 64}));
}

TEST(VulkanShaderTest, RefusesWhatIsNotSpirv) {
  for (std::vector<uint32_t> words :
       {std::vector<uint32_t>(), makeModule({0}), makeModule({kCapability})})
    EXPECT_TRUE(mentions(vulkan::adaptShader(words, {}), "not SPIR-V"));
}
