// Picks a tool by name, and sets up what `--help` and `--version` print.

#include "Tools.h"

#include "OutOfMemory.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>

using namespace mlir;
namespace cl = llvm::cl;

/// Leaves to `--help-hidden` the options that come with whichever parts of
/// LLVM are linked.
static void hideLinkedOptions() {
  auto &options = cl::getRegisteredOptions();
  const cl::OptionCategory *generic = options.lookup("help")->Categories[0];
  for (cl::Option *option : llvm::make_second_range(options))
    if (option->getOptionHiddenFlag() == cl::NotHidden &&
        !llvm::is_contained(option->Categories, generic))
      option->setHiddenFlag(cl::Hidden);
}

/// Makes a limit on the size of files an error like a full disk. LLVM's handler
/// would replace one that ignores the signal.
static void blockFileSizeSignal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
}

int tx::runTool(llvm::ArrayRef<Tool> tools, int argc, char **argv) {
  llvm::StringRef name = llvm::sys::path::filename(argv[0]);
  const Tool *tool =
      llvm::find_if(tools, [&](const Tool &t) { return t.name == name; });
  if (tool == tools.end())
    tool = tools.begin();

  exitWhenOutOfMemory(tool->name);
  blockFileSizeSignal();
  hideLinkedOptions();
  cl::SetVersionPrinter([tool](llvm::raw_ostream &os) {
    os << tool->name << " " TX_VERSION "\n";
    cl::PrintVersionMessage();
  });
  return tool->entry(argc, argv);
}
