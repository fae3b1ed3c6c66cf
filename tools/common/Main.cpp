// The `main` of every executable. CMake lists its tools in Tools.inc.

#include "Tools.h"

using namespace mlir::tx;

int main(int argc, char **argv) {
  static constexpr Tool kTools[] = {
#include "Tools.inc"
  };
  return runTool(kTools, argc, argv);
}
