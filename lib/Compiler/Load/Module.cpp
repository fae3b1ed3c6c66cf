// Reads a module's bytecode into a context of its own for each operation.

#include "tensor-opt/Compiler/Module.h"

#include "Compiler/Storage/Archive.h"
#include "Compiler/Support/FloatModeGuard.h"
#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/Interruptible.h"
#include "Compiler/Support/MemoryMargin.h"
#include "Dialect/Tx/IR/Blobs.h"
#include "Passes.h"
#include "Session.h"
#include "Support/CopyToBuffer.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::tx {

/// Calls `use` with the IR of `source`. It must own what it captures.
template <typename T>
static llvm::Expected<T>
withIr(const Source &source, const LoadOptions &options,
       std::function<llvm::Expected<T>(ModuleOp, const Session &)> use) {
  return runInterruptibly([=, use = std::move(use)]() -> llvm::Expected<T> {
    ForkGuard guard;
    FloatModeGuard floatMode;
    Session session(source.getName());
    OwningOpRef<ModuleOp> module =
        loadModule(source, session.getContext(), options);
    if (!module)
      return session.getError();
    return use(*module, session);
  });
}

llvm::Expected<Module> Module::store(ModuleOp module, StringRef name) {
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  if (failed(writeBytecodeToFile(module, os)))
    return llvm::createStringError(name + ": cannot be written as bytecode");
  return Module({SourceFormat::Mlir, copyToBuffer(bytes, name), {}, {}});
}

llvm::Expected<Module> Module::load(const Source &source,
                                    const LoadOptions &options) {
  return withIr<Module>(
      source, options,
      [name = source.getName().str()](ModuleOp module, const Session &) {
        return store(module, name);
      });
}

static llvm::Error parsePipeline(StringRef pipeline, OpPassManager &manager) {
  registerCompilerPasses();
  std::string reason;
  llvm::raw_string_ostream os(reason);
  pipeline = pipeline.trim();
  if (!pipeline.starts_with("builtin.module(")) {
    if (succeeded(parsePassPipeline(pipeline, manager, os)))
      return llvm::Error::success();
  } else if (FailureOr<OpPassManager> parsed = parsePassPipeline(pipeline, os);
             succeeded(parsed)) {
    manager = std::move(*parsed);
    return llvm::Error::success();
  }
  return llvm::createStringError("invalid pass pipeline: " +
                                 StringRef(reason).rtrim());
}

llvm::Expected<Module> Module::runPasses(StringRef pipeline) const {
  auto run = [name = source.getName().str(), pipeline = pipeline.str()](
                 ModuleOp module,
                 const Session &session) -> llvm::Expected<Module> {
    auto manager = PassManager::on<ModuleOp>(module.getContext(),
                                             PassManager::Nesting::Implicit);
    if (llvm::Error error = parsePipeline(pipeline, manager))
      return error;
    stopWhenInterrupted(manager);
    stopWhenMemoryIsShort(manager);
    if (failed(manager.run(module)))
      return session.getError();
    return store(module, name);
  };
  return withIr<Module>(source, {}, run);
}

llvm::Expected<std::string> Module::print() const {
  return withIr<std::string>(source, {}, [](ModuleOp module, const Session &) {
    std::string text;
    llvm::raw_string_ostream os(text);
    // A local scope spares the reader aliases, but leaves out the resources.
    module.print(os, OpPrintingFlags().useLocalScope(
                         countBlobs(module.getContext()) == 0));
    return text;
  });
}

void Module::serialize(function_ref<void(StringRef)> sink) const {
  writeArchive(sink, ArchiveKind::Module,
               [&](Encoder &encoder) { encoder.write(source); });
}

llvm::Expected<Module> Module::deserialize(StringRef bytes) {
  auto refuse = [](const Twine &reason) {
    return llvm::createStringError("the serialized module " + reason);
  };
  llvm::Expected<Decoder> decoder = Decoder::open(bytes);
  if (!decoder)
    return refuse(toString(decoder.takeError()));
  if (decoder->getKind() != ArchiveKind::Module)
    return refuse("is no module");
  Source source = {};
  decoder->read(source);
  if (llvm::Error error = decoder->check())
    return refuse(toString(std::move(error)));
  // The bytecode may be another release's.
  return load(source);
}

} // namespace mlir::tx
