// Takes a model as far as each kind of artifact.

#include "tensor-opt/Compiler/AheadOfTime.h"

#include "Compiler/Load/Session.h"
#include "Compiler/Support/FloatModeGuard.h"
#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/Interruptible.h"
#include "Compiler/Support/Progress.h"
#include "Header.h"
#include "Link.h"
#include "LinkKit.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "tensor-opt/Compiler/MachineCode.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::tx {

/// Neither PTX nor SPIR-V is valid if it is empty.
static constexpr StringLiteral kIdleKernels = R"mlir(
  module attributes {gpu.container_module} {
    gpu.module @kernels {
      gpu.func @idle(%first: index, %status: memref<8xi64>) kernel
          attributes {known_block_size = array<i32: 1, 1, 1>} {
        gpu.return
      }
    }
  })mlir";

/// LLVM's registry has no lock.
static void registerBackEnds() {
  ExclusiveGuard guard;
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
}

static llvm::Error checkOptions(const AheadOfTimeOptions &options) {
  if (options.device == Device::Interpreter)
    return llvm::createStringError("the interpreter has no code to write: "
                                   "compile for cpu, cuda or vulkan");
  if (options.artifact == Artifact::Ptx && options.device != Device::Cuda)
    return llvm::createStringError("PTX needs the device cuda");
  if (options.artifact == Artifact::Spirv && options.device != Device::Vulkan)
    return llvm::createStringError("SPIR-V needs the device vulkan");
  if (!llvm::all_of(options.name,
                    [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return llvm::createStringError(
        "the name '" + options.name +
        "' may have only letters, digits and underscores");
  if (llvm::Error error = checkTriple(options.cpu.triple))
    return error;
  if (!options.cpu.triple.empty())
    registerBackEnds();
  ForkGuard guard;
  return options.cpu.createMachine().takeError();
}

/// The kernels of a lowered module, or else one that does nothing.
static FailureOr<std::string> emitKernels(ModuleOp module, Artifact artifact) {
  bool isPtx = artifact == Artifact::Ptx;
  StringRef code = getDeviceCode(module);
  if (code.empty()) {
    auto idle = parseSourceString<ModuleOp>(kIdleKernels, module.getContext());
    PassManager manager(module.getContext());
    manager.addPass(isPtx ? createGpuToPtxPass() : createGpuToSpirvPass());
    if (failed(manager.run(*idle)))
      return failure();
    gpu::BinaryOp binary = *idle->getOps<gpu::BinaryOp>().begin();
    code = cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();
  }
  return (isPtx ? code.rtrim('\0') : code).str();
}

static llvm::Expected<std::string> emitAssembly(ModuleOp module) {
  auto text = emitMachineCode(module, llvm::CodeGenFileType::AssemblyFile);
  if (!text)
    return text.takeError();
  return (*text)->getBuffer().str();
}

static FailureOr<std::string> emitUnlinked(func::FuncOp entry,
                                           Progress &progress,
                                           const AheadOfTimeOptions &options) {
  FailureOr<OwningOpRef<ModuleOp>> module =
      lowerEntry(entry, options.device, options.cpu,
                 {.progress = &progress, .mayFreeBlobs = true});
  if (failed(module))
    return failure();
  if (options.artifact == Artifact::Ptx || options.artifact == Artifact::Spirv)
    return emitKernels(**module, options.artifact);
  progress.begin("generating code");
  llvm::Expected<std::string> text = options.artifact == Artifact::LlvmIr
                                         ? emitLlvmIr(**module)
                                         : emitAssembly(**module);
  if (!text)
    return entry.emitError(toString(text.takeError()));
  return std::move(*text);
}

/// Loads the model, and gives its entry function to `compile`.
template <typename T>
static llvm::Expected<T>
withEntry(const Source &source, const CompileOptions &options,
          function_ref<FailureOr<T>(func::FuncOp, Progress &)> compile) {
  ForkGuard guard;
  FloatModeGuard floatMode;
  Progress progress(source.getName(), options);
  Session session(source.getName());
  if (llvm::Error error = session.showRemarks(options.remarks))
    return error;
  FailureOr<LoadedModel> model =
      loadModel(source, session.getContext(), options);
  if (failed(model))
    return session.getError();
  session.useThreads(*model->module, options.threads);
  FailureOr<T> result = compile(model->entry, progress);
  if (failed(result))
    return session.getError();
  return std::move(*result);
}

static llvm::Expected<CompiledFiles>
compileAndLink(const Source &source, const AheadOfTimeOptions &options) {
  // Before the time to compile is spent.
  if (llvm::Error error = LinkKit::get(options.cpu.triple).takeError())
    return error;
  auto code = runInterruptibly([source, options] {
    return withEntry<ObjectCode>(
        source, options, [&](func::FuncOp entry, Progress &progress) {
          return ObjectCode::compile(
              entry, options.device, options.cpu,
              {.progress = &progress, .mayFreeBlobs = true});
        });
  });
  if (!code)
    return code.takeError();
  std::string symbol = kLibrarySymbol.str();
  if (!options.name.empty())
    symbol += "_" + options.name;
  auto linked =
      linkModel(*code,
                options.artifact == Artifact::Library ? LinkedForm::Library
                                                      : LinkedForm::Object,
                symbol);
  if (!linked)
    return linked.takeError();
  return CompiledFiles{(*linked)->getBuffer().str(),
                       generateHeader(*code, symbol)};
}

llvm::Expected<CompiledFiles>
compileAheadOfTime(const Source &source, const AheadOfTimeOptions &options) {
  if (llvm::Error error = checkOptions(options))
    return error;
  if (options.artifact == Artifact::Library ||
      options.artifact == Artifact::Object)
    return compileAndLink(source, options);
  auto text = withEntry<std::string>(
      source, options, [&](func::FuncOp entry, Progress &progress) {
        return emitUnlinked(entry, progress, options);
      });
  if (!text)
    return text.takeError();
  return CompiledFiles{std::move(*text), std::nullopt};
}

} // namespace mlir::tx
