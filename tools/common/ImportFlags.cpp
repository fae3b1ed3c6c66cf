// Declares and reads `--outputs`, `--shape` and `--bind`.

#include "ImportFlags.h"

#include "tensor-opt/IO/TensorFile.h"

using namespace mlir::tx;
namespace cl = llvm::cl;

ImportFlags::ImportFlags(cl::OptionCategory &category)
    : outputs("outputs", cl::value_desc("a,b"), cl::CommaSeparated,
              cl::desc("The results by name"), cl::cat(category)),
      shapes("shape", cl::value_desc("NAME=1x3x?x?"),
             cl::desc("Pins an input's shape"), cl::cat(category)),
      bindings("bind", cl::value_desc("NAME=file"),
               cl::desc("Makes an input a constant"), cl::cat(category)) {}

llvm::Error ImportFlags::apply(ImportOptions &options) const {
  options.outputs.assign(outputs.begin(), outputs.end());
  for (llvm::StringRef text : shapes)
    if (llvm::Error error = options.addShape(text))
      return error;
  for (llvm::StringRef text : bindings)
    if (llvm::Error error = options.addBinding(
            text, [](llvm::StringRef path) { return readTensorFile(path); }))
      return error;
  return llvm::Error::success();
}
