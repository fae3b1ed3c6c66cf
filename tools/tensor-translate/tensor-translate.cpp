// Translates the frameworks' model files to MLIR, and MLIR to machine code.

#include "ImportFlags.h"
#include "Limits/Checks.h"
#include "Tools.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "tensor-opt/Compiler/MachineCode.h"
#include "tensor-opt/IO/MlirFile.h"
#include "tensor-opt/IO/OutputFiles.h"
#include "tensor-opt/Import/Onnx.h"
#include "tensor-opt/Import/TensorFlow.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::tx;
namespace cl = llvm::cl;

namespace {
enum class Translation : uint8_t { Onnx, GraphDef, Object, Assembly };

struct Options {
  cl::opt<std::string> input{cl::Positional, cl::init("-"),
                             cl::desc("<input>")};
  cl::opt<std::string> output{
      "o", cl::value_desc("file"), cl::init("-"),
      cl::desc("The output (default: standard output)")};
  cl::opt<Translation> translation{
      cl::Required, cl::desc("What to do"),
      cl::values(
          clEnumValN(Translation::Onnx, "import-onnx", "Import an ONNX model"),
          clEnumValN(Translation::GraphDef, "import-graphdef",
                     "Import a frozen TensorFlow graph"),
          clEnumValN(Translation::Object, "emit-object",
                     "Compile the LLVM dialect to an object file"),
          clEnumValN(Translation::Assembly, "emit-assembly",
                     "Compile the LLVM dialect to assembly"))};
  ImportFlags flags;
};
} // namespace

static constexpr StringLiteral kTool = "tensor-translate";

static LogicalResult printError(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), kTool) << message << "\n";
  return failure();
}

static LogicalResult importModel(const Options &options, raw_ostream &output) {
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(options.input);
  if (!input)
    return printError(options.input + ": " + input.getError().message());
  const llvm::MemoryBuffer &model = **input;
  ImportOptions settings;
  if (llvm::Error error = options.flags.apply(settings))
    return printError(toString(std::move(error)));
  MLIRContext context(MLIRContext::Threading::DISABLED);
  // A binary file has no line to show.
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    std::ignore =
        printError(model.getBufferIdentifier() + ": " + diagnostic.str());
  });
  OwningOpRef<ModuleOp> module =
      options.translation == Translation::Onnx
          ? importOnnx(model, &context, settings)
          : importGraphDef(model, &context, settings);
  if (!module || failed(verify(*module)))
    return failure();
  module->print(output);
  return success();
}

static LogicalResult emitCode(StringRef path, llvm::CodeGenFileType form,
                              raw_ostream &output) {
  std::unique_ptr<llvm::MemoryBuffer> input;
  if (llvm::Error error = readMlirFile(path).moveInto(input))
    return printError(toString(std::move(error)));
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  DialectRegistry registry;
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  if (llvm::Error error = tryReadingBytecode(*input, registry))
    return printError(toString(std::move(error)));
  MLIRContext context(registry);
  llvm::MemoryBufferRef source = *input;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(input), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);

  OwningOpRef<ModuleOp> module = parseWithinLimits(source, &context);
  if (!module)
    return failure();
  auto code = emitMachineCode(*module, form);
  if (!code)
    return emitError(module->getLoc(), toString(code.takeError()));
  output << (*code)->getBuffer();
  return success();
}

static LogicalResult run(const Options &options) {
  if (llvm::sys::fs::is_regular_file(options.output) &&
      llvm::sys::fs::equivalent(options.output, options.input))
    return printError(options.output + ": is the input itself");
  return writeToolOutput(kTool, options.output, [&](raw_ostream &output) {
    if (options.translation == Translation::Object)
      return emitCode(options.input, llvm::CodeGenFileType::ObjectFile, output);
    if (options.translation == Translation::Assembly)
      return emitCode(options.input, llvm::CodeGenFileType::AssemblyFile,
                      output);
    return importModel(options, output);
  });
}

// Upstream's driver removes its output after a failure, whatever was there.
int tx::tensorTranslateMain(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  cl::ParseCommandLineOptions(
      argc, argv, "Translates model files to MLIR, and MLIR to machine code\n");
  return failed(run(options));
}
