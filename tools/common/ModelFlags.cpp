// Declares and reads the options that tensor-run and tensor-compile share.

#include "ModelFlags.h"

#include "Runtime/Runtime.h"

#include "tensor-opt/IO/OutputFiles.h"
#include "llvm/Support/WithColor.h"

#include <functional>

using namespace mlir;
using namespace mlir::tx;
namespace cl = llvm::cl;

/// Takes `name` from the option of that name in the shared LLVM, if it has one.
static StringRef reclaim(StringRef name) {
  if (cl::Option *clash = cl::getRegisteredOptions().lookup(name))
    clash->removeArgument();
  return name;
}

ModelFlags::ModelFlags(cl::OptionCategory &category, StringRef kinds,
                       StringRef devices)
    : model(cl::Positional, cl::Required, cl::desc(kinds), cl::cat(category)),
      device("device", cl::value_desc("name"), cl::init("cpu"),
             cl::desc(devices), cl::cat(category)),
      threads(reclaim("threads"), cl::value_desc("count"),
              cl::desc("The most threads to use (default: one for each CPU)"),
              cl::cat(category)),
      importing(category),
      entry("entry", cl::value_desc("name"),
            cl::desc("The function (default: main, or the only public one)"),
            cl::cat(category)),
      remarks("remarks", cl::value_desc("regex"), cl::ValueOptional,
              cl::desc("Prints what runs on the host, and why a fusion or "
                       "vectorization was declined; or just these categories"),
              cl::cat(category)) {}

llvm::Error ModelFlags::apply(CompileOptions &options) const {
  options.threads = threads;
  options.entry = entry;
  options.showsProgress = true;
  if (remarks.getNumOccurrences())
    options.remarks = {
        remarks.empty() ? ".*" : remarks.getValue(),
        [](StringRef line) { llvm::WithColor::remark() << line << "\n"; }};
  return importing.apply(options);
}

llvm::Error ModelFlags::checkThreads() const {
  if (threads <= runtime::Runtime::kMaxThreads)
    return llvm::Error::success();
  return llvm::createStringError(
      "--threads is %u, but at most %u are supported", threads.getValue(),
      runtime::Runtime::kMaxThreads);
}

llvm::Error ModelFlags::checkUnused() const {
  std::reference_wrapper<const cl::Option> options[] = {
      importing.outputs, entry, importing.shapes, importing.bindings, remarks};
  for (const cl::Option &option : options)
    if (option.getNumOccurrences())
      return llvm::createStringError(model + ": is compiled already, so --" +
                                     option.ArgStr +
                                     " must be given to tensor-compile");
  return llvm::Error::success();
}

int tx::finishTool(StringRef tool, llvm::Error error) {
  error = llvm::joinErrors(std::move(error), flushStandardOutput());
  if (!error)
    return 0;
  llvm::WithColor::error(llvm::errs(), tool)
      << toString(std::move(error)) << "\n";
  return 1;
}
