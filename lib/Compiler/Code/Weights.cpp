// Lays out a module's weights, for the JIT and for the linker.

#include "Weights.h"

#include "Compiler/Support/ResidentMemory.h"
#include "Dialect/Tx/IR/Blobs.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Threading.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Alignment.h"

#include <cstring>
#include <map>
#include <sys/mman.h>

using namespace mlir;
using namespace mlir::tx;
namespace elf = llvm::ELF;

/// Smaller tables stay with LLVM, which may fold loads from them.
constexpr size_t kMinWeightBytes = 1024;
constexpr size_t kWeightAlignment = 64;
constexpr size_t kHugePageBytes = size_t(2) << 20;

llvm::Expected<Weights> Weights::create(size_t size,
                                        function_ref<void(char *)> fill) {
  Weights weights;
  if (size == 0)
    return weights;
  // Earlier forms of the weights have left room that a mapping cannot use.
  if (size >= kHugePageBytes)
    trimHeap();
  // Pages that are never touched cost nothing, so this can align to huge ones.
  size_t mapped = size + kHugePageBytes;
  void *block = mmap(nullptr, mapped, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED)
    return llvm::createStringError(
        "out of memory: cannot allocate %zu bytes of weights", size);
  char *start = static_cast<char *>(block) +
                llvm::offsetToAlignedAddr(block, llvm::Align(kHugePageBytes));
  weights.data = {start, [=](char *) { munmap(block, mapped); }};
  weights.size = size;
  madvise(start, llvm::alignDown(size, kHugePageBytes), MADV_HUGEPAGE);
  fill(start);
  mprotect(block, mapped, PROT_READ);
  return weights;
}

llvm::Expected<Weights> Weights::copy(StringRef bytes) {
  return create(bytes.size(), [&](char *start) { llvm::copy(bytes, start); });
}

static StringRef getElementBytes(const Tensor &tensor) {
  return {reinterpret_cast<const char *>(tensor.getData()),
          tensor.getNumBytes()};
}

static bool mayBeWeight(LLVM::GlobalOp global) {
  auto value = dyn_cast_if_present<ElementsAttr>(global.getValueOrNull());
  return value && getElementType(value.getElementType()) &&
         isa<DenseElementsAttr, DenseResourceElementsAttr>(value) &&
         global.getConstant() &&
         global.getLinkage() == LLVM::Linkage::Private &&
         global.getAddrSpace() == 0 &&
         global.getAlignment().value_or(0) <= kWeightAlignment;
}

static void redirectAddresses(ModuleOp module,
                              const DenseMap<StringRef, size_t> &offsets) {
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
  auto base = LLVM::GlobalOp::create(
      b, LLVM::LLVMArrayType::get(b.getI8Type(), 0), /*isConstant=*/true,
      LLVM::Linkage::External, kWeightsSymbol, Attribute(), kWeightAlignment);
  module.walk([&](LLVM::AddressOfOp address) {
    auto found = offsets.find(address.getGlobalName());
    if (found == offsets.end())
      return;
    b.setLoc(address.getLoc());
    b.setInsertionPoint(address);
    Value offset = LLVM::ConstantOp::create(
        b, b.getI64Type(), static_cast<int64_t>(found->second));
    Value start = LLVM::AddressOfOp::create(b, base);
    address.replaceAllUsesWith(
        LLVM::GEPOp::create(b, start.getType(), b.getI8Type(), start, offset,
                            LLVM::GEPNoWrapFlags::inbounds)
            .getResult());
    address.erase();
  });
}

llvm::Expected<Weights> Weights::extract(ModuleOp module) {
  SmallVector<std::pair<LLVM::GlobalOp, Tensor>, 0> globals;
  for (LLVM::GlobalOp global : module.getOps<LLVM::GlobalOp>()) {
    if (!mayBeWeight(global))
      continue;
    llvm::Expected<Tensor> elements = viewTensor(global.getValueOrNull());
    if (!elements)
      return elements.takeError();
    if (elements->getNumBytes() >= kMinWeightBytes)
      globals.emplace_back(global, *elements);
  }
  if (globals.empty())
    return Weights();

  // Unequal weights differ early, so an order costs less than a hash would.
  std::map<StringRef, size_t> places;
  DenseMap<StringRef, size_t> offsets;
  size_t size = 0;
  for (auto &[global, elements] : globals) {
    auto [place, isNew] = places.emplace(getElementBytes(elements), size);
    if (isNew)
      size += llvm::alignTo(elements.getNumBytes(), kWeightAlignment);
    offsets[global.getSymName()] = place->second;
  }
  llvm::Expected<Weights> weights = create(size, [&](char *start) {
    parallelForEach(module.getContext(), llvm::to_vector(places),
                    [&](const auto &place) {
                      llvm::copy(place.first, start + place.second);
                    });
  });
  if (!weights)
    return weights;
  redirectAddresses(module, offsets);
  for (LLVM::GlobalOp global : llvm::make_first_range(globals))
    global.erase();
  return weights;
}

namespace {
/// Every target that we link for is 64-bit and little-endian, like the host.
struct alignas(kWeightAlignment) WeightsObject {
  enum Section : uint8_t { Null, Names, Symbols, Data, Stack, NumSections };

  elf::Elf64_Ehdr file;
  elf::Elf64_Shdr sections[NumSections];
  elf::Elf64_Sym symbols[2];
  char names[128];
};
} // namespace

std::string Weights::emitObject(StringRef code) const {
  WeightsObject object;
  std::memset(&object, 0, sizeof(object));
  size_t namesEnd = 1;
  auto addName = [&](StringRef name) -> elf::Elf64_Word {
    llvm::copy(name, object.names + namesEnd);
    return std::exchange(namesEnd, namesEnd + name.size() + 1);
  };
  auto addSection = [&](WeightsObject::Section index, StringRef name,
                        elf::Elf64_Word type, size_t offset,
                        size_t bytes) -> elf::Elf64_Shdr & {
    elf::Elf64_Shdr &section = object.sections[index];
    section.sh_name = addName(name);
    section.sh_type = type;
    section.sh_offset = offset;
    section.sh_size = bytes;
    return section;
  };

  std::memcpy(&object.file, code.data(), sizeof(object.file));
  object.file.e_shoff = offsetof(WeightsObject, sections);
  object.file.e_shnum = WeightsObject::NumSections;
  object.file.e_shstrndx = WeightsObject::Names;
  addSection(WeightsObject::Names, ".strtab", elf::SHT_STRTAB,
             offsetof(WeightsObject, names), sizeof(object.names));
  // Without it, some linkers make the stack executable.
  addSection(WeightsObject::Stack, ".note.GNU-stack", elf::SHT_PROGBITS, 0, 0);

  elf::Elf64_Shdr &symbols =
      addSection(WeightsObject::Symbols, ".symtab", elf::SHT_SYMTAB,
                 offsetof(WeightsObject, symbols), sizeof(object.symbols));
  symbols.sh_link = WeightsObject::Names;
  symbols.sh_info = 1;
  symbols.sh_entsize = sizeof(elf::Elf64_Sym);
  symbols.sh_addralign = alignof(elf::Elf64_Sym);
  elf::Elf64_Sym &symbol = object.symbols[1];
  symbol.st_name = addName(kWeightsSymbol);
  symbol.setBindingAndType(elf::STB_GLOBAL, elf::STT_OBJECT);
  symbol.st_shndx = WeightsObject::Data;
  symbol.st_size = size;

  // A large section never comes between code and what it reaches in 32 bits.
  bool isLarge = object.file.e_machine == elf::EM_X86_64;
  elf::Elf64_Shdr &bytes =
      addSection(WeightsObject::Data, isLarge ? ".lrodata" : ".rodata",
                 elf::SHT_PROGBITS, sizeof(object), size);
  bytes.sh_flags = elf::SHF_ALLOC;
  if (isLarge)
    bytes.sh_flags |= elf::SHF_X86_64_LARGE;
  bytes.sh_addralign = kWeightAlignment;
  std::string file;
  file.reserve(sizeof(object) + size);
  file.append(reinterpret_cast<const char *>(&object), sizeof(object));
  file.append(getBytes());
  return file;
}
