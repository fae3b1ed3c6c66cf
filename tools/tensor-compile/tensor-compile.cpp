// Compiles a model to a library that needs no LLVM, or shows its code.

#include "ModelFlags.h"
#include "Tools.h"

#include "tensor-opt/Compiler/AheadOfTime.h"
#include "tensor-opt/IO/OutputFiles.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

#include <vector>

using namespace mlir;
using namespace mlir::tx;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace cl = llvm::cl;

namespace {
struct Options {
  cl::OptionCategory category{"tensor-compile options"};
  ModelFlags flags{category, "<model: .mlir, .mlirbc, .onnx or .pb>",
                   "What runs the model: cpu (default), cuda or vulkan"};
  cl::opt<std::string> output{
      "o", cl::value_desc("file"),
      cl::desc("The output; without it, text goes to standard output"),
      cl::cat(category)};
  cl::opt<Artifact> artifact{
      "emit", cl::desc("What to write"), cl::init(Artifact::Library),
      cl::values(
          clEnumValN(Artifact::Library, "so",
                     "A shared library and its header (default)"),
          clEnumValN(Artifact::Object, "obj", "The same as an object file"),
          clEnumValN(Artifact::LlvmIr, "llvm", "The CPU's LLVM IR"),
          clEnumValN(Artifact::Assembly, "asm", "The CPU's assembly"),
          clEnumValN(Artifact::Ptx, "ptx", "The kernels of cuda"),
          clEnumValN(Artifact::Spirv, "spirv", "The kernels of vulkan")),
      cl::cat(category)};
  cl::opt<std::string> triple{
      "triple", cl::value_desc("triple"),
      cl::desc("The system, such as aarch64-linux-gnu (default: this one)"),
      cl::cat(category)};
  cl::opt<std::string> cpu{"cpu", cl::value_desc("name"),
                           cl::desc("The CPU, such as x86-64-v3 (default: this "
                                    "machine's, or the baseline of --triple)"),
                           cl::cat(category)};
  cl::opt<std::string> name{
      "name", cl::value_desc("name"),
      cl::desc("Exports txGetLibrary_<name>, for linking several models"),
      cl::cat(category)};
};
} // namespace

/// The command does not name the header, so it must not replace another's.
static Error checkIsOurs(const Twine &header) {
  if (!llvm::sys::fs::is_regular_file(header))
    return Error::success();
  auto old = llvm::MemoryBuffer::getFile(header);
  if (old && (*old)->getBuffer().starts_with(kHeaderMark))
    return Error::success();
  return createStringError(header +
                           ": would be replaced by the model's header, "
                           "but tensor-compile did not write it");
}

/// The artifact's and then the header's, or none for standard output.
static Expected<std::vector<std::string>> getPaths(const Options &options) {
  bool hasHeader = options.artifact == Artifact::Library ||
                   options.artifact == Artifact::Object;
  std::vector<std::string> paths;
  if (options.output.empty() &&
      (hasHeader || options.artifact == Artifact::Spirv))
    return createStringError("the output is not text, so it needs -o FILE");
  if (options.output == "-" && hasHeader)
    return createStringError("the output has a header, so it needs -o FILE");
  if (options.output.empty() || options.output == "-")
    return paths;

  paths.push_back(options.output);
  // Nothing can be beside a stream such as /dev/null.
  if (hasHeader && !isStream(options.output)) {
    SmallString<128> header(options.output);
    llvm::sys::path::replace_extension(header, "h");
    paths.emplace_back(header);
  }
  if (llvm::sys::fs::equivalent(options.output, options.flags.model))
    return createStringError(options.output + ": is the model itself");
  if (Error error = checkFilePaths(paths))
    return error;
  if (paths.size() > 1)
    if (Error error = checkIsOurs(paths.back()))
      return error;
  return paths;
}

static Error run(const Options &options) {
  if (Error error = options.flags.checkThreads())
    return error;
  Expected<std::vector<std::string>> paths = getPaths(options);
  if (!paths)
    return paths.takeError();
  AheadOfTimeOptions settings;
  settings.artifact = options.artifact;
  settings.cpu.triple = options.triple;
  settings.cpu.cpu = options.cpu;
  settings.name = options.name;
  if (Error error = parseDevice(options.flags.device).moveInto(settings.device))
    return error;
  if (Error error = options.flags.apply(settings))
    return error;
  Expected<Source> source = Source::read(options.flags.model);
  if (!source)
    return source.takeError();

  // The linker resets `options`.
  Expected<CompiledFiles> files = compileAheadOfTime(*source, settings);
  if (!files)
    return files.takeError();
  if (paths->empty()) {
    llvm::outs() << files->artifact;
    return Error::success();
  }
  return writeFiles(
      *paths,
      [&](size_t k, raw_ostream &os) {
        os << (k == 0 ? files->artifact : *files->header);
        return Error::success();
      },
      SignalHandling::RemoveDrafts);
}

int tx::tensorCompileMain(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(
      argc, argv, "Compiles a model to a library that needs no LLVM\n");
  return finishTool("tensor-compile", run(options));
}
