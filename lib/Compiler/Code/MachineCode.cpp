// Runs LLVM's optimizer and back end on a module of the LLVM dialect.

#include "tensor-opt/Compiler/MachineCode.h"

#include "BackEnd.h"
#include "Codegen/Cpu/Marks.h"
#include "Compiler/Support/MemoryMargin.h"
#include "Compiler/Support/Progress.h"
#include "Shards.h"
#include "Support/Interrupt.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Threading.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "tensor-opt/Codegen/Cpu/Target.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::tx;

/// The loops arrive vectorized, so -O3 would only take several times as long.
constexpr llvm::StringLiteral kPipeline =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>)";

/// Enough to take apart the descriptors of buffers, which fast instruction
/// selection cannot.
constexpr llvm::StringLiteral kGluePipeline = "function(early-cse,dce)";

/// Whether no function of `module` is worth optimizing.
static bool isGlue(ModuleOp module) {
  return llvm::all_of(module.getOps<LLVM::LLVMFuncOp>(), [](auto function) {
    return function.isExternal() || function->hasAttr(kGlueAttr);
  });
}

/// Instruction selection calls this even to move a `bfloat`, and only recent C
/// runtimes have it. A value that is a `bfloat` already keeps its bits.
static void defineBFloatTruncation(llvm::Module &module) {
  llvm::IRBuilder<> b(module.getContext());
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(b.getBFloatTy(), b.getFloatTy(), false),
      llvm::Function::WeakAnyLinkage, "__truncsfbf2", module);
  b.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value *input = function->getArg(0);
  llvm::Value *bits = b.CreateBitCast(input, b.getInt32Ty());
  llvm::Value *odd = b.CreateAnd(b.CreateLShr(bits, 16), 1);
  llvm::Value *rounded =
      b.CreateAdd(b.CreateAdd(bits, odd), b.getInt32(0x7FFF));
  llvm::Value *isNaN = b.CreateFCmpUNO(input, input);
  llvm::Value *isInexact = b.CreateIsNotNull(b.CreateAnd(bits, 0xFFFF));
  llvm::Value *result = b.CreateSelect(b.CreateAnd(isNaN, isInexact),
                                       b.getInt32(0x7FC00000), rounded);
  result = b.CreateTrunc(b.CreateLShr(result, 16), b.getInt16Ty());
  b.CreateRet(b.CreateBitCast(result, b.getBFloatTy()));
}

static llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine,
                            StringRef pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, modules);
  return llvm::Error::success();
}

/// Keeps the first error in a string. LLVM's own handler ends the process.
static void noteError(const llvm::DiagnosticInfo *diagnostic, void *string) {
  auto &message = *static_cast<std::string *>(string);
  if (diagnostic->getSeverity() != llvm::DS_Error || !message.empty())
    return;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

namespace {
struct OptimizedModule {
  std::unique_ptr<llvm::Module> code;
  std::unique_ptr<llvm::TargetMachine> machine;
};
} // namespace

static llvm::Expected<OptimizedModule> translate(ModuleOp module,
                                                 llvm::LLVMContext &context) {
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (!code)
    return llvm::createStringError("cannot translate to LLVM IR");
  if (code->getTargetTriple().empty())
    return llvm::createStringError(
        "the module has no target: run --tx-cpu-set-target");
  // Each function names its CPU and features.
  auto machine =
      CpuTarget{code->getTargetTriple().str(), "", ""}.createMachine();
  if (!machine)
    return machine.takeError();
  code->setDataLayout((*machine)->createDataLayout());
  if (llvm::Error error = optimize(*code, **machine,
                                   isGlue(module) ? kGluePipeline : kPipeline))
    return error;
  defineBFloatTruncation(*code);
  return OptimizedModule{std::move(code), std::move(*machine)};
}

llvm::Expected<std::string> tx::emitLlvmIr(ModuleOp module) {
  llvm::LLVMContext context;
  llvm::Expected<OptimizedModule> optimized = translate(module, context);
  if (!optimized)
    return optimized.takeError();
  std::string text;
  llvm::raw_string_ostream(text) << *optimized->code;
  return text;
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tx::emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                    llvm::CodeGenFileType form) {
  SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, form))
    return llvm::createStringError("cannot emit code for " +
                                   module.getTargetTriple().str());
  std::string failure;
  module.getContext().setDiagnosticHandlerCallBack(noteError, &failure);
  passes.run(module);
  module.getContext().setDiagnosticHandlerCallBack(nullptr);
  if (!failure.empty())
    return llvm::createStringError(failure);
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(bytes), /*RequiresNullTerminator=*/false);
}

static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitAtLevel(ModuleOp module, llvm::CodeGenFileType form,
            llvm::CodeGenOptLevel level) {
  llvm::LLVMContext context;
  llvm::Expected<OptimizedModule> optimized = translate(module, context);
  if (!optimized)
    return optimized.takeError();
  optimized->machine->setOptLevel(level);
  return emitMachineCode(*optimized->code, *optimized->machine, form);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tx::emitMachineCode(ModuleOp module, llvm::CodeGenFileType form) {
  if (isGlue(module))
    return emitAtLevel(module, form, llvm::CodeGenOptLevel::None);
  auto code = emitAtLevel(module, form, llvm::CodeGenOptLevel::Default);
  if (code)
    return code;
  // The greedy allocator can run out of registers as it recomputes a long sum
  // of spilled sizes. The fast one recomputes nothing.
  llvm::consumeError(code.takeError());
  return emitAtLevel(module, form, llvm::CodeGenOptLevel::None);
}

llvm::Expected<std::vector<std::unique_ptr<llvm::MemoryBuffer>>>
tx::emitObjects(ModuleOp module, Progress *progress) {
  constexpr size_t kLlvmBytesPerOp = 4096;
  std::vector<OwningOpRef<ModuleOp>> shards = splitOffShards(module);
  size_t count = shards.size() + 1;
  if (progress)
    progress->begin("generating code", count);
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> objects(count);
  std::vector<std::string> errors(count);
  InterruptCheck isAbandoned = isInterrupted;
  // The entry may take longest, so it starts first.
  parallelFor(module.getContext(), 0, count, [&](size_t k) {
    ModuleOp part = k == 0 ? module : *shards[k - 1];
    if (isAbandoned())
      errors[k] = kInterruptedMessage;
    else if (llvm::Error shortage = checkMemoryForOps(part, kLlvmBytesPerOp))
      errors[k] = toString(std::move(shortage));
    else if (llvm::Error error = emitMachineCode(part).moveInto(objects[k]))
      errors[k] = toString(std::move(error));
    if (progress)
      progress->finishStep();
  });
  for (auto [object, error] : llvm::zip_equal(objects, errors))
    if (!object)
      return llvm::createStringError(error);
  return objects;
}
