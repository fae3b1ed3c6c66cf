// Asks the loader for build ids, and LLVM for the host's CPU.

#include "Origin.h"

#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/LoadedObject.h"

#include "tensor-opt/Codegen/Cpu/Target.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

namespace mlir::tx {

using llvm::StringRef;

static StringRef findBuildIdNote(StringRef notes, uint64_t alignment) {
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    const auto *note = reinterpret_cast<const Elf64_Nhdr *>(notes.data());
    uint64_t start = llvm::alignTo(sizeof(*note) + note->n_namesz, alignment);
    if (note->n_type == NT_GNU_BUILD_ID &&
        notes.substr(sizeof(*note), note->n_namesz).rtrim('\0') == "GNU")
      return notes.substr(start, note->n_descsz);
    notes = notes.substr(llvm::alignTo(start + note->n_descsz, alignment));
  }
  return {};
}

/// Of the program or library that holds `function`. It is read from memory,
/// since the file may have been replaced.
template <typename Function>
static std::string getBuildId(Function *function) {
  struct Search {
    Function *wanted;
    StringRef id;
  } search{function, {}};
  auto visit = [](dl_phdr_info *object, size_t, void *data) {
    auto &[wanted, id] = *static_cast<Search *>(data);
    if (!holdsFunction(*object, wanted))
      return 0;
    for (const Elf64_Phdr &segment : getSegments(*object)) {
      if (segment.p_type != PT_NOTE || !id.empty())
        continue;
      uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      StringRef notes(reinterpret_cast<const char *>(start), segment.p_memsz);
      id = findBuildIdNote(notes, segment.p_align == 8 ? 8 : 4);
    }
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return llvm::toHex(search.id);
}

const Origin &Origin::getCurrent() {
  ForkGuard guard;
  static const Origin current = [] {
    std::string build = getBuildId(findBuildIdNote);
    if (!build.empty())
      build +=
          " " LLVM_VERSION_STRING " " + getBuildId(llvm::sys::getHostCPUName);
    auto machine = llvm::cantFail(CpuTarget().createMachine());
    return Origin{build, machine->getTargetTriple().str(),
                  machine->getTargetCPU().str(),
                  machine->getTargetFeatureString().str()};
  }();
  return current;
}

bool Origin::isThisBuild() const {
  return !build.empty() && build == getCurrent().build;
}

bool Origin::suitsThisCpu() const {
  const Origin &host = getCurrent();
  // Except on x86, a CPU's name implies features that the list leaves out.
  if (triple != host.triple ||
      (cpu != host.cpu && !llvm::Triple(triple).isX86()))
    return false;
  return llvm::all_of(llvm::split(features, ","), [&](StringRef feature) {
    return !feature.starts_with("+") ||
           llvm::is_contained(llvm::split(host.features, ","), feature);
  });
}

} // namespace mlir::tx
