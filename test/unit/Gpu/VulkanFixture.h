// A queue on lavapipe, under the validation layer.

#ifndef TENSOR_OPT_TEST_UNIT_GPU_VULKANFIXTURE_H
#define TENSOR_OPT_TEST_UNIT_GPU_VULKANFIXTURE_H

#include "Runtime/Gpu/Queue.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <dlfcn.h>
#include <vector>

namespace mlir::tx::runtime {

inline void expectSuccess(const Failure &failure) {
  EXPECT_FALSE(failure) << failure.value_or("");
}

inline bool mentions(const Failure &failure, std::string_view text) {
  return failure && failure->find(text) != std::string::npos;
}

template <typename T>
DeviceAddress uploadValues(Queue &queue, const std::vector<T> &values) {
  uint64_t bytes = values.size() * sizeof(T);
  DeviceAddress address = 0;
  expectSuccess(queue.allocate((bytes + 15) / 16 * 16, address));
  expectSuccess(queue.upload(address, values.data(), bytes));
  return address;
}

template <typename T>
std::vector<T> downloadValues(Queue &queue, DeviceAddress address,
                              size_t count) {
  std::vector<T> values(count);
  expectSuccess(queue.download(values.data(), address, 0, count * sizeof(T)));
  return values;
}

class VulkanFixture : public testing::Test {
protected:
  void SetUp() override {
    setenv("VK_ICD_FILENAMES", TX_LAVAPIPE_MANIFEST, /*overwrite=*/1);
    setenv("TX_VULKAN_VALIDATE", "1", /*overwrite=*/1);
    Failure failure = openVulkanQueue(0, queue);
    ASSERT_FALSE(failure) << failure.value_or("");
    // What their globals hold would look leaked once they were unloaded.
    for (const char *library :
         {"libvulkan_lvp.so", "libVkLayer_khronos_validation.so"})
      dlopen(library, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }

  /// Closes the device, whereupon the layer reports whatever has leaked.
  void TearDown() override {
    testing::internal::CaptureStderr();
    queue.reset();
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }

  std::unique_ptr<Queue> queue;
};

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_TEST_UNIT_GPU_VULKANFIXTURE_H
