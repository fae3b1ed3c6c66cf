// Puts a model's signature in front of the ABI's own headers.

#include "Header.h"

#include "Compiler/Support/ForkGuard.h"
#include "Embedded.h"
#include "Link.h"
#include "Runtime/Arguments.h"

#include "tensor-opt/Compiler/AheadOfTime.h"
#include "tensor-opt/Compiler/Views.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::tx {

static void printSignature(StringRef kind, ArrayRef<ValueInfo> infos,
                           raw_ostream &os) {
  for (auto [index, info] : llvm::enumerate(infos)) {
    // Escaped, and not at the end of its line, a name cannot end the comment.
    os << "// " << kind << " " << index << ", \"";
    os.write_escaped(info.name);
    os << "\": " << runtime::describeType(toView(info)) << "\n";
  }
}

static void printTarget(const CpuTarget &target, raw_ostream &os) {
  ForkGuard guard;
  // The model's code was compiled for it.
  std::unique_ptr<llvm::TargetMachine> machine =
      cantFail(target.createMachine());
  StringRef cpu = machine->getTargetCPU();
  os << "// It runs on "
     << llvm::Triple::getArchTypeName(machine->getTargetTriple().getArch())
     << " Linux, and was compiled for the CPU "
     << (cpu.empty() ? "generic" : cpu) << ".\n";
}

std::string generateHeader(const ObjectCode &code, StringRef symbol) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << kHeaderMark << ", for a model whose device is " << getName(code.device)
     << ".\n";
  printTarget(code.cpu, os);
  os << "//\n";
  printSignature("Input", code.signature.inputs, os);
  printSignature("Result", code.signature.results, os);

  auto [before, after] = getEmbedded(Embedded::LibraryHeader)
                             .split("#include \"tensor-opt-c/Tensor.h\"\n\n");
  os << "\n" << getEmbedded(Embedded::TensorHeader) << "\n" << before << after;
  if (symbol != kLibrarySymbol)
    os << "\n/// This model's, in a program that is linked with several.\n"
       << "#ifdef __cplusplus\nextern \"C\"\n#endif\n"
       << "const TxLibrary *" << symbol << "(void);\n";
  return text;
}

} // namespace mlir::tx
