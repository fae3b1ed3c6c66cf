// Asks the CPU for the features that LLVM selects instructions by.

#include "CpuFeatures.h"

#include <array>
#include <cstdint>

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

namespace mlir::tx::runtime {

#ifdef __x86_64__

namespace {
enum Register : uint8_t { Eax, Ebx, Ecx, Edx };

/// A bit in the answer of `cpuid`.
struct Feature {
  const char *name;
  unsigned leaf;
  unsigned subleaf;
  Register word;
  unsigned bit;
  /// The registers that the operating system must save, as bits of XCR0.
  uint32_t state = 0;
};
} // namespace

static constexpr unsigned kExtended = 0x80000001;
static constexpr uint32_t kYmm = 0x6, kZmm = 0xE6, kApx = 1 << 19;

/// Features that only intrinsics reach, such as AES, are left out: a virtual
/// machine may hide them.
static constexpr Feature kFeatures[] = {
    {"sse3", 1, 0, Ecx, 0},
    {"ssse3", 1, 0, Ecx, 9},
    {"fma", 1, 0, Ecx, 12, kYmm},
    {"sse4.1", 1, 0, Ecx, 19},
    {"sse4.2", 1, 0, Ecx, 20},
    {"movbe", 1, 0, Ecx, 22},
    {"popcnt", 1, 0, Ecx, 23},
    {"avx", 1, 0, Ecx, 28, kYmm},
    {"f16c", 1, 0, Ecx, 29, kYmm},
    {"bmi", 7, 0, Ebx, 3},
    {"avx2", 7, 0, Ebx, 5, kYmm},
    {"bmi2", 7, 0, Ebx, 8},
    {"avx512f", 7, 0, Ebx, 16, kZmm},
    {"avx512dq", 7, 0, Ebx, 17, kZmm},
    {"avx512ifma", 7, 0, Ebx, 21, kZmm},
    {"avx512cd", 7, 0, Ebx, 28, kZmm},
    {"avx512bw", 7, 0, Ebx, 30, kZmm},
    {"avx512vl", 7, 0, Ebx, 31, kZmm},
    {"avx512vbmi", 7, 0, Ecx, 1, kZmm},
    {"avx512vbmi2", 7, 0, Ecx, 6, kZmm},
    {"gfni", 7, 0, Ecx, 8},
    {"avx512vnni", 7, 0, Ecx, 11, kZmm},
    {"avx512bitalg", 7, 0, Ecx, 12, kZmm},
    {"avx512vpopcntdq", 7, 0, Ecx, 14, kZmm},
    {"avx512fp16", 7, 0, Edx, 23, kZmm},
    {"avxvnni", 7, 1, Eax, 4, kYmm},
    {"avx512bf16", 7, 1, Eax, 5, kZmm},
    {"avxifma", 7, 1, Eax, 23, kYmm},
    {"avxvnniint8", 7, 1, Edx, 4, kYmm},
    {"avxneconvert", 7, 1, Edx, 5, kYmm},
    {"avxvnniint16", 7, 1, Edx, 10, kYmm},
    {"egpr", 7, 1, Edx, 21, kApx},
    // The low byte is AVX10's version: 2 or 3 with this bit.
    {"avx10.2", 0x24, 0, Ebx, 1, kZmm},
    {"lzcnt", kExtended, 0, Ecx, 5},
    {"sse4a", kExtended, 0, Ecx, 6},
    {"xop", kExtended, 0, Ecx, 11, kYmm},
    {"fma4", kExtended, 0, Ecx, 16, kYmm},
    {"tbm", kExtended, 0, Ecx, 21}};

static bool hasBit(const Feature &feature) {
  std::array<unsigned, 4> words = {};
  return __get_cpuid_count(feature.leaf, feature.subleaf, &words[Eax],
                           &words[Ebx], &words[Ecx], &words[Edx]) &&
         (words[feature.word] >> feature.bit & 1);
}

static uint32_t getSavedState() {
  if (!hasBit({"osxsave", 1, 0, Ecx, 27}))
    return 0;
  uint32_t state;
  asm volatile("xgetbv" : "=a"(state) : "c"(0) : "edx");
  return state;
}

static bool isPresent(const Feature &feature) {
  return hasBit(feature) &&
         (feature.state == 0 || !(feature.state & ~getSavedState()));
}

#else

namespace {
/// A bit in the kernel's hardware capabilities.
struct Feature {
  const char *name;
  unsigned long word;
  unsigned bit;
};
} // namespace

#ifdef __aarch64__
/// Features that only intrinsics or attributes reach are left out. The bits are
/// numbers because older headers lack some.
static constexpr Feature kFeatures[] = {
    {"lse", AT_HWCAP, 8},          {"fullfp16", AT_HWCAP, 10},
    {"rdm", AT_HWCAP, 12},         {"complxnum", AT_HWCAP, 14},
    {"rcpc", AT_HWCAP, 15},        {"sha3", AT_HWCAP, 17},
    {"dotprod", AT_HWCAP, 20},     {"sve", AT_HWCAP, 22},
    {"fp16fml", AT_HWCAP, 23},     {"rcpc-immo", AT_HWCAP, 26},
    {"cmpbr", AT_HWCAP, 33},       {"fprcvt", AT_HWCAP, 34},
    {"sve2p2", AT_HWCAP, 41},      {"sve2", AT_HWCAP2, 1},
    {"fptoint", AT_HWCAP2, 8},     {"i8mm", AT_HWCAP2, 13},
    {"bf16", AT_HWCAP2, 14},       {"cssc", AT_HWCAP2, 34},
    {"sve2p1", AT_HWCAP2, 36},     {"mops", AT_HWCAP2, 43},
    {"sve-b16b16", AT_HWCAP2, 45}, {"faminmax", AT_HWCAP2, 50}};
#else
static constexpr std::array<Feature, 0> kFeatures = {};
#endif

static bool isPresent(const Feature &feature) {
  return getauxval(feature.word) >> feature.bit & 1;
}

#endif

std::string findMissingFeatures(std::string_view features) {
  std::string missing;
  for (const Feature &feature : kFeatures)
    if (features.find(std::string(",") + feature.name + ",") !=
            std::string_view::npos &&
        !isPresent(feature))
      missing.append(missing.empty() ? "" : ", ").append(feature.name);
  return missing;
}

} // namespace mlir::tx::runtime
