// `tensor-replay --target=NAME FILE...` runs a fuzz target on files, without
// libFuzzer, and prints what becomes of each.

#include "Targets.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;

int main(int argc, char **argv) {
  ArrayRef<char *> arguments(argv + 1, argv + argc);
  const tx::fuzz::Target &target =
      tx::fuzz::findTarget(arguments.take_front(1));
  for (StringRef path : arguments.drop_front()) {
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) {
      llvm::errs() << path << ": " << file.getError().message() << "\n";
      return 1;
    }
    // The name comes first, in case the target crashes.
    llvm::outs() << path << ": ";
    llvm::outs().flush();
    if (llvm::Error refusal = target.run((*file)->getBuffer()))
      llvm::outs() << "refused: " << toString(std::move(refusal)) << "\n";
    else
      llvm::outs() << "accepted\n";
  }
  return 0;
}
