// Device memory.

#ifndef TENSOR_OPT_TEST_CUDA_DOUBLE_MEMORY_H
#define TENSOR_OPT_TEST_CUDA_DOUBLE_MEMORY_H

#include <cstdint>
#include <vector>

namespace mlir::tx::cuda_double {

/// What memory holds before it is written: NaN, or -1.
constexpr char kPoison = static_cast<char>(0xff);

/// An address holds the number of its allocation, which is never used again,
/// and a high bit with which the host cannot follow it.
class Memory {
public:
  static bool isDeviceAddress(uint64_t address) { return address >= kBase; }

  /// An address with nothing behind it yet.
  uint64_t reserve(int device) {
    allocations.push_back({{}, device});
    return kBase + ((allocations.size() - 1) << kShift);
  }

  /// Puts this many fresh bytes behind a reserved address.
  void resize(uint64_t address, uint64_t bytes) {
    allocations[(address - kBase) >> kShift].data =
        std::vector<char>(bytes, kPoison);
  }

  /// Where the host keeps a range, or null if no allocation holds all of it.
  char *resolve(uint64_t address, uint64_t bytes, int device) {
    uint64_t number = (address - kBase) >> kShift;
    uint64_t offset = (address - kBase) % (1ULL << kShift);
    if (number >= allocations.size())
      return nullptr;
    auto &[data, owner] = allocations[number];
    if (owner != device || offset > data.size() || bytes > data.size() - offset)
      return nullptr;
    return data.data() + offset;
  }

private:
  struct Allocation {
    std::vector<char> data;
    int device;
  };

  static constexpr unsigned kShift = 36;
  /// Aligned to no more than the driver promises, and so that adding an offset
  /// carries into the high word.
  static constexpr uint64_t kBase = (1ULL << 60) + (1ULL << 32) - 256;

  std::vector<Allocation> allocations;
};

} // namespace mlir::tx::cuda_double

#endif // TENSOR_OPT_TEST_CUDA_DOUBLE_MEMORY_H
