// Declares and reads the options that tensor-run and tensor-compile share.

#include "ModelFlags.h"

#include "tensor-opt/IO/TensorFile.h"
#include "llvm/Support/WithColor.h"

#include <functional>

using namespace mlir;
using namespace mlir::tx;
namespace cl = llvm::cl;

ModelFlags::ModelFlags(cl::OptionCategory &category, StringRef kinds,
                       StringRef devices)
    : model(cl::Positional, cl::Required, cl::desc(kinds), cl::cat(category)),
      device("device", cl::value_desc("name"), cl::init("cpu"),
             cl::desc(devices), cl::cat(category)),
      resultNames("outputs", cl::value_desc("a,b"), cl::CommaSeparated,
                  cl::desc("The results by name"), cl::cat(category)),
      entry("entry", cl::value_desc("name"),
            cl::desc("The function (default: main, or the only public one)"),
            cl::cat(category)),
      shapes("shape", cl::value_desc("NAME=1x3x?x?"),
             cl::desc("Pins an input's shape"), cl::cat(category)),
      bindings("bind", cl::value_desc("NAME=file"),
               cl::desc("Makes an input a constant"), cl::cat(category)),
      remarks("remarks", cl::value_desc("regex"), cl::ValueOptional,
              cl::desc("Prints what runs on the host, and why a fusion or "
                       "vectorization was declined; or just these categories"),
              cl::cat(category)) {}

llvm::Error ModelFlags::apply(CompileOptions &options) const {
  options.outputs.assign(resultNames.begin(), resultNames.end());
  options.entry = entry;
  options.showsProgress = true;
  if (remarks.getNumOccurrences())
    options.remarks = {
        remarks.empty() ? ".*" : remarks.getValue(),
        [](StringRef line) { llvm::WithColor::remark() << line << "\n"; }};
  for (StringRef text : shapes)
    if (llvm::Error error = options.addShape(text))
      return error;
  for (StringRef text : bindings)
    if (llvm::Error error = options.addBinding(
            text, [](StringRef path) { return readTensorFile(path); }))
      return error;
  return llvm::Error::success();
}

llvm::Error ModelFlags::checkUnused() const {
  std::reference_wrapper<const cl::Option> options[] = {
      resultNames, entry, shapes, bindings, remarks};
  for (const cl::Option &option : options)
    if (option.getNumOccurrences())
      return llvm::createStringError(model + ": is compiled already, so --" +
                                     option.ArgStr +
                                     " must be given to tensor-compile");
  return llvm::Error::success();
}

int tx::finishTool(StringRef tool, llvm::Error error) {
  if (!error)
    return 0;
  llvm::WithColor::error(llvm::errs(), tool)
      << toString(std::move(error)) << "\n";
  return 1;
}
