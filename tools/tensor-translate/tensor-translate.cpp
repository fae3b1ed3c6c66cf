// Translates the frameworks' model files to MLIR, and MLIR to machine code.

#include "ImportFlags.h"
#include "Tools.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"
#include "mlir/Tools/mlir-translate/Translation.h"
#include "tensor-opt/Compiler/MachineCode.h"
#include "tensor-opt/Import/Onnx.h"
#include "tensor-opt/Import/TensorFlow.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::tx;

static void printError(StringRef message) {
  llvm::WithColor::error(llvm::errs(), "tensor-translate") << message << "\n";
}

static OwningOpRef<Operation *>
translate(llvm::SourceMgr &sources, MLIRContext *context,
          const ImportFlags &flags, decltype(importGraphDef) importModel) {
  ImportOptions options;
  if (llvm::Error error = flags.apply(options)) {
    printError(toString(std::move(error)));
    return nullptr;
  }
  const llvm::MemoryBuffer *model =
      sources.getMemoryBuffer(sources.getMainFileID());
  // A binary file has no line to show.
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    printError((model->getBufferIdentifier() + ": " + diagnostic.str()).str());
  });
  return importModel(*model, context, options);
}

static void registerEmitter(StringRef name, StringRef description,
                            llvm::CodeGenFileType form) {
  TranslateFromMLIRRegistration registration(
      name, description,
      [form](ModuleOp module, raw_ostream &output) -> LogicalResult {
        llvm::InitializeAllTargetInfos();
        llvm::InitializeAllTargets();
        llvm::InitializeAllTargetMCs();
        llvm::InitializeAllAsmPrinters();
        auto code = emitMachineCode(module, form);
        if (!code)
          return emitError(module.getLoc(), toString(code.takeError()));
        output << (*code)->getBuffer();
        return success();
      },
      [](DialectRegistry &registry) {
        registerBuiltinDialectTranslation(registry);
        registerLLVMDialectTranslation(registry);
      });
}

int tx::tensorTranslateMain(int argc, char **argv) {
  ImportFlags flags;
  TranslateToMLIRRegistration onnx(
      "import-onnx", "Import an ONNX model",
      [&](llvm::SourceMgr &sources, MLIRContext *context) {
        return translate(sources, context, flags,
                         [](llvm::MemoryBufferRef model, MLIRContext *context,
                            const ImportOptions &options) {
                           return importOnnx(model, context, options);
                         });
      });
  TranslateToMLIRRegistration graphDef(
      "import-graphdef", "Import a frozen TensorFlow graph",
      [&](llvm::SourceMgr &sources, MLIRContext *context) {
        return translate(sources, context, flags, importGraphDef);
      });
  registerEmitter("emit-object", "Compile the LLVM dialect to an object file",
                  llvm::CodeGenFileType::ObjectFile);
  registerEmitter("emit-assembly", "Compile the LLVM dialect to assembly",
                  llvm::CodeGenFileType::AssemblyFile);
  return failed(mlirTranslateMain(
      argc, argv, "Translates model files to MLIR, and MLIR to machine code"));
}
