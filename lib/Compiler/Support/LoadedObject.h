// A program or library, as `dl_iterate_phdr` shows it.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_LOADEDOBJECT_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_LOADEDOBJECT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

#include <link.h>

namespace mlir::tx {

inline llvm::ArrayRef<Elf64_Phdr> getSegments(const dl_phdr_info &object) {
  return {object.dlpi_phdr, object.dlpi_phnum};
}

template <typename Function>
bool holdsFunction(const dl_phdr_info &object, Function *function) {
  uintptr_t offset = reinterpret_cast<uintptr_t>(function) - object.dlpi_addr;
  return llvm::any_of(getSegments(object), [&](const Elf64_Phdr &segment) {
    return segment.p_type == PT_LOAD &&
           offset - segment.p_vaddr < segment.p_memsz;
  });
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_LOADEDOBJECT_H
