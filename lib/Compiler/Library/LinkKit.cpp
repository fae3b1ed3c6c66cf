// Gathers a kit from the embedded files, and from this process.

#include "LinkKit.h"

#include "Embedded.h"

#include "llvm/Object/Archive.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

namespace mlir::tx {

using llvm::StringRef;
using llvm::Triple;

static Triple::ArchType getArchitecture(StringRef triple) {
  return Triple(triple.empty() ? llvm::sys::getProcessTriple()
                               : Triple::normalize(triple))
      .getArch();
}

llvm::Error checkTriple(StringRef triple) {
  Triple parsed(Triple::normalize(triple));
  Triple::ArchType host = getArchitecture("");
  if (triple.empty() ||
      (llvm::is_contained({host, Triple::aarch64}, parsed.getArch()) &&
       parsed.isOSLinux() &&
       (!parsed.hasEnvironment() ? parsed.getEnvironmentName().empty()
                                 : parsed.getEnvironment() == Triple::GNU)))
    return llvm::Error::success();
  return llvm::createStringError(
      "the triple '" + triple + "' is not supported: expected " +
      Triple::getArchTypeName(host) + "-linux-gnu" +
      (host == Triple::aarch64 ? "" : " or aarch64-linux-gnu"));
}

/// The C and C++ runtimes as this process has them. They give symbols their
/// versions, without which the loader would pick the oldest.
static std::vector<std::string> findSystemLibraries() {
  std::vector<std::string> paths;
  for (const char *name : {"libstdc++.so.6", LIBM_SO, LIBGCC_S_SO,
                           LIBPTHREAD_SO, LIBDL_SO, LIBC_SO, LD_SO}) {
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
      continue;
    if (link_map *map = nullptr;
        dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map)) == 0)
      paths.emplace_back(map->l_name);
    dlclose(handle);
  }
  return paths;
}

static LinkKit getNativeKit() {
  return {{getEmbedded(Embedded::LibraryAbi), getEmbedded(Embedded::Runtime),
           getEmbedded(Embedded::Builtins)},
          getEmbedded(Embedded::CrtBegin),
          {getEmbedded(Embedded::StaticLibc), getEmbedded(Embedded::CrtEnd)},
          findSystemLibraries()};
}

/// `CrossKit.cmake` writes the archive.
static LinkKit unpackKit(StringRef bytes) {
  LinkKit kit;
  auto archive = cantFail(llvm::object::Archive::create({bytes, ""}));
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child &member : archive->children(error)) {
    StringRef name = cantFail(member.getName());
    StringRef contents = cantFail(member.getBuffer());
    if (name == "Runtime.o" || name == "libgcc.a")
      kit.runtime.push_back(contents);
    else if (name == "crtbeginS.o")
      kit.crtBegin = contents;
    else
      kit.lastFiles.push_back(contents);
  }
  cantFail(std::move(error));
  return kit;
}

llvm::Expected<LinkKit> LinkKit::get(StringRef triple) {
  if (llvm::Error error = checkTriple(triple))
    return error;
  Triple::ArchType architecture = getArchitecture(triple);
  bool isNative = architecture == getArchitecture("");
  StringRef archive = getEmbedded(Embedded::CrossKit);
  if (!isNative && archive.empty())
    return llvm::createStringError(
        "cannot link for '" + triple +
        "': tensor-opt was built without the runtime for AArch64, which needs "
        "Clang and that target's libstdc++ (on Debian, "
        "libstdc++-12-dev-arm64-cross)");
  LinkKit kit = isNative ? getNativeKit() : unpackKit(archive);
  if (architecture == Triple::aarch64)
    kit.arguments.emplace_back("--fix-cortex-a53-843419");
  return kit;
}

} // namespace mlir::tx
