// Compiles the parts of stb that we use.

#include "Stb.h"

#include "llvm/Support/MemAlloc.h"

#include <cstdlib>

static void *growWithinBudget(void *block, size_t bytes) {
  mlir::tx::StbBudget &budget = mlir::tx::stbBudget;
  budget.isExceeded |= bytes > budget.maxBytes;
  return budget.isExceeded ? nullptr : std::realloc(block, bytes);
}

// A damaged JPEG leaves parts of its tables and pixels unwritten.
#define STBI_MALLOC(bytes) std::calloc(bytes, 1)
#define STBI_REALLOC growWithinBudget
#define STBI_FREE std::free
// A damaged file must not abort the process.
#define STBI_ASSERT(condition) ((void)0)
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STB_IMAGE_IMPLEMENTATION
// The coefficients of a damaged JPEG overflow, which only spoils pixels.
#ifdef __clang__
#pragma clang attribute push(                                                  \
    __attribute__((no_sanitize("shift", "signed-integer-overflow"))),          \
    apply_to = function)
#endif
#include <stb_image.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

// The encoder asserts that its buffers can grow.
#define STBIW_MALLOC llvm::safe_malloc
#define STBIW_REALLOC llvm::safe_realloc
#define STBIW_FREE std::free
#define STBI_WRITE_NO_STDIO
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>
