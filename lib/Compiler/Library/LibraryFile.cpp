// Examines a library's headers, and only then hands it to the loader.

#include "LibraryFile.h"

#include "Link.h"
#include "MemoryFile.h"
#include "Runtime/StoredModel.h"

#include "tensor-opt/IO/FileKind.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELF.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

namespace mlir::tx {

using Elf = llvm::object::ELF64LEFile;

static llvm::Error refuseForeign() {
  return llvm::createStringError("is not the library of a tensor-opt model");
}

static llvm::Error refuseDamaged(llvm::Error reason) {
  return llvm::createStringError("is truncated or damaged: " +
                                 toString(std::move(reason)));
}

/// The loader would map what is missing, and the process would die of it.
static llvm::Error checkComplete(const Elf &elf) {
  auto segments = elf.program_headers();
  if (!segments)
    return segments.takeError();
  for (const Elf::Elf_Phdr &segment : *segments)
    if (llvm::Error error = elf.getSegmentContents(segment).takeError())
      return error;
  return elf.sections().takeError();
}

/// 0 if there is no note of ours.
static llvm::Expected<uint32_t> readVersion(const Elf &elf) {
  uint32_t version = 0;
  for (const Elf::Elf_Phdr &segment : cantFail(elf.program_headers())) {
    if (segment.p_type != llvm::ELF::PT_NOTE)
      continue;
    llvm::Error error = llvm::Error::success();
    for (const Elf::Elf_Note &note : elf.notes(segment, error)) {
      ArrayRef<uint8_t> content = note.getDesc(sizeof(version));
      if (note.getName() == TX_NOTE_OWNER &&
          note.getType() == runtime::kVersionNoteType &&
          content.size() >= sizeof(version))
        version = llvm::support::endian::read32le(content.data());
    }
    if (error)
      return error;
  }
  return version;
}

/// The loader would say that there is no such file.
static llvm::Error checkArchitecture(StringRef bytes) {
  auto object = llvm::object::ELF64LEObjectFile::create({bytes, ""},
                                                        /*InitContent=*/false);
  if (!object)
    return refuseDamaged(object.takeError());
  llvm::Triple host(llvm::sys::getProcessTriple());
  if (object->getArch() == host.getArch())
    return llvm::Error::success();
  return llvm::createStringError(
      "was compiled for " + llvm::Triple::getArchTypeName(object->getArch()) +
      ", but this machine is " + host.getArchName());
}

static llvm::Error examine(StringRef bytes) {
  if (!bytes.starts_with(llvm::ELF::ElfMagic))
    return refuseKind(bytes, "a library");
  if (llvm::identify_magic(bytes) != llvm::file_magic::elf_shared_object ||
      bytes[llvm::ELF::EI_CLASS] != llvm::ELF::ELFCLASS64)
    return refuseForeign();
  llvm::Expected<Elf> elf = Elf::create(bytes);
  if (!elf)
    return refuseDamaged(elf.takeError());
  if (llvm::Error error = checkComplete(*elf))
    return refuseDamaged(std::move(error));
  llvm::Expected<uint32_t> version = readVersion(*elf);
  if (!version)
    return refuseDamaged(version.takeError());
  if (*version == 0)
    return refuseForeign();
  if (*version > TX_LIBRARY_VERSION)
    return llvm::createStringError(
        "is from a newer release: its ABI has version %u, but this release "
        "knows none above %u",
        *version, TX_LIBRARY_VERSION);
  return checkArchitecture(bytes);
}

static llvm::Expected<MemoryFile> readExamined(StringRef path) {
  // A device may have no end.
  if (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path))
    return llvm::createStringError("is not a regular file");
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/true,
                                            /*IsVolatile=*/true);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  if (llvm::Error error = examine((*buffer)->getBuffer()))
    return error;
  return MemoryFile::create((*buffer)->getBuffer());
}

llvm::Expected<std::unique_ptr<LibraryFile>> LibraryFile::open(StringRef path) {
  llvm::Expected<MemoryFile> copy = readExamined(path);
  if (!copy)
    return copy.takeError();
  std::unique_ptr<LibraryFile> file(new LibraryFile);
  if (llvm::Error error = copy->read().moveInto(file->bytes))
    return error;
  std::string name = copy->makePath();
  file->handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!file->handle) {
    StringRef reason = dlerror();
    reason.consume_front(name + ": ");
    return llvm::createStringError("cannot be loaded: " + reason);
  }
  auto getLibrary = reinterpret_cast<decltype(&txGetLibrary)>(
      dlsym(file->handle, kLibrarySymbol.str().c_str()));
  if (!getLibrary)
    return refuseForeign();
  file->library = getLibrary();
  return file;
}

LibraryFile::~LibraryFile() {
  if (handle)
    dlclose(handle);
}

} // namespace mlir::tx
