// Parses import options from the command line's forms.

#include "tensor-opt/Import/Options.h"

using namespace mlir;
using namespace mlir::tx;

llvm::Error ImportOptions::addBinding(
    StringRef text, function_ref<llvm::Expected<Tensor>(StringRef)> readFile) {
  auto [name, path] = text.split('=');
  if (path.empty())
    return llvm::createStringError("--bind " + text + ": expected NAME=file");
  llvm::Expected<Tensor> value = readFile(path);
  if (!value)
    return value.takeError();
  if (!bindings.emplace(name, *value).second)
    return llvm::createStringError("input '" + name + "' is bound twice");
  return llvm::Error::success();
}
