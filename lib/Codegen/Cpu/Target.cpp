// Checks a target's names, and finds its machine.

#include "tensor-opt/Codegen/Cpu/Target.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace mlir;
using namespace mlir::tx;

static const CpuTarget &getHost() {
  static const CpuTarget host = [] {
    SmallVector<std::string> features;
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      features.push_back(
          ((feature.second ? "+" : "-") + feature.first()).str());
    llvm::sort(features);
    return CpuTarget{llvm::sys::getProcessTriple(),
                     llvm::sys::getHostCPUName().str(),
                     llvm::join(features, ",")};
  }();
  return host;
}

/// LLVM would only warn of a name that it does not know.
static llvm::Error checkNames(const CpuTarget &target,
                              const llvm::MCSubtargetInfo &known) {
  StringRef architecture = known.getTargetTriple().getArchName();
  if (!target.cpu.empty() && !known.isCPUStringValid(target.cpu))
    return llvm::createStringError(architecture + " has no CPU '" + target.cpu +
                                   "'");
  SmallVector<StringRef> features;
  StringRef(target.features).split(features, ',', -1, /*KeepEmpty=*/false);
  for (StringRef feature : features) {
    StringRef name = feature;
    if (!name.consume_front("+") && !name.consume_front("-"))
      return llvm::createStringError("feature '" + feature +
                                     "' must start with + or -");
    if (llvm::none_of(known.getAllProcessorFeatures(),
                      [&](const auto &entry) { return name == entry.Key; }))
      return llvm::createStringError(architecture + " has no feature '" + name +
                                     "'");
  }
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
CpuTarget::createMachine() const {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  llvm::Triple parsed(
      llvm::Triple::normalize(triple.empty() ? getHost().triple : triple));
  std::string reason;
  const llvm::Target *backEnd =
      llvm::TargetRegistry::lookupTarget(parsed, reason);
  if (!backEnd)
    return llvm::createStringError("no back end for the triple '" + triple +
                                   "'");
  if (!parsed.isArch64Bit() || !parsed.isLittleEndian() || parsed.isGPU())
    return llvm::createStringError("the triple '" + triple +
                                   "' is not a 64-bit little-endian CPU");
  std::unique_ptr<llvm::MCSubtargetInfo> known(
      backEnd->createMCSubtargetInfo(parsed, "", ""));
  if (llvm::Error error = checkNames(*this, *known))
    return error;
  // The back end would end the process.
  if (parsed.isX86() && !cpu.empty()) {
    known->setDefaultFeatures(cpu, cpu, "");
    if (!known->checkFeatures("+64bit"))
      return llvm::createStringError("the CPU '" + cpu +
                                     "' has no 64-bit mode");
  }

  bool isHost = triple.empty() && cpu.empty() && features.empty();
  const CpuTarget &names = isHost ? getHost() : *this;
  StringRef baseline = parsed.isX86() ? "x86-64" : "";
  return std::unique_ptr<llvm::TargetMachine>(backEnd->createTargetMachine(
      parsed, names.cpu.empty() ? baseline : StringRef(names.cpu),
      names.features, llvm::TargetOptions(), llvm::Reloc::PIC_));
}
