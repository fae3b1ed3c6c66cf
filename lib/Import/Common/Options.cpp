// Parses import options from the command line's forms.

#include "tensor-opt/Import/Options.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"

using namespace mlir;
using namespace mlir::tx;

llvm::Error ImportOptions::addShape(StringRef text) {
  auto refuse = [&](const Twine &reason) {
    return llvm::createStringError("shape '" + text + "' " + reason);
  };
  if (!text.contains('='))
    return refuse("is not of the form NAME=1x3x?x?");
  auto [name, sizes] = text.rsplit('=');

  SmallVector<StringRef> fields;
  if (!sizes.empty())
    sizes.split(fields, 'x');
  SmallVector<int64_t> shape;
  for (StringRef field : fields) {
    int64_t size = ShapedType::kDynamic;
    if (field != "?" && (field.getAsInteger(10, size) || size < 0))
      return refuse("has '" + field + "' where a size or '?' belongs");
    shape.push_back(size);
  }
  if (!shapes.emplace(name, shape).second)
    return refuse("is the second one for its input");
  return llvm::Error::success();
}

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
