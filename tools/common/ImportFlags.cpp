// Declares and reads `--outputs`, `--shape` and `--bind`.

#include "ImportFlags.h"

#include "tensor-opt/IO/TensorFile.h"

using namespace mlir::tx;
using llvm::StringRef;
namespace cl = llvm::cl;

ImportFlags::ImportFlags(cl::OptionCategory &category)
    : outputs("outputs", cl::value_desc("a,b"), cl::desc("The results by name"),
              cl::cat(category)),
      shapes("shape", cl::value_desc("NAME=1x3x?x?"),
             cl::desc("Pins an input's shape"), cl::cat(category)),
      bindings("bind", cl::value_desc("NAME=file"),
               cl::desc("Makes an input a constant"), cl::cat(category)) {}

/// Takes `text` up to the first of `stops`, which stays. A backslash makes a
/// comma, an equals sign or a backslash part of the name.
static std::string takeName(StringRef &text, StringRef stops) {
  std::string name;
  for (; !text.empty() && !stops.contains(text[0]); text = text.drop_front()) {
    if (text[0] == '\\' && text.find_first_of(",=\\", 1) == 1)
      text = text.drop_front();
    name += text[0];
  }
  return name;
}

static llvm::Error addBinding(ImportOptions &options, StringRef text) {
  StringRef path = text;
  std::string name = takeName(path, "=");
  if (!path.consume_front("=") || path.empty())
    return llvm::createStringError("--bind " + text + ": expected NAME=file");
  llvm::Expected<Tensor> value = readTensorFile(path);
  if (!value)
    return value.takeError();
  if (!options.bindings.emplace(name, *value).second)
    return llvm::createStringError("input '" + name + "' is bound twice");
  return llvm::Error::success();
}

llvm::Error ImportFlags::apply(ImportOptions &options) const {
  for (StringRef text : outputs) {
    do
      options.outputs.push_back(takeName(text, ","));
    while (text.consume_front(","));
  }
  for (StringRef text : shapes)
    if (llvm::Error error = options.addShape(takeName(text, "")))
      return error;
  for (StringRef text : bindings)
    if (llvm::Error error = addBinding(options, text))
      return error;
  return llvm::Error::success();
}
