#include "Jit.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

using namespace mlir;
using namespace mlir::tx;
namespace orc = llvm::orc;

/// The loops arrive vectorized, so -O3 would only take several times as long.
constexpr llvm::StringLiteral kPipeline =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>)";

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

static llvm::Error optimize(llvm::Module &module,
                            llvm::TargetMachine &machine) {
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
  if (llvm::Error error = builder.parsePassPipeline(passes, kPipeline))
    return error;
  passes.run(module, modules);
  return llvm::Error::success();
}

llvm::Expected<JitFunction> tx::compileForHost(ModuleOp module,
                                               StringRef name) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  auto host = orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Default);
  auto machine = host->createTargetMachine();
  if (!machine)
    return machine.takeError();

  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> code =
      translateModuleToLLVMIR(module, *context);
  if (!code)
    return llvm::createStringError("cannot translate to LLVM IR");
  code->setDataLayout((*machine)->createDataLayout());
  code->setTargetTriple((*machine)->getTargetTriple());
  if (llvm::Error error = optimize(*code, **machine))
    return error;

  defineBFloatTruncation(*code);

  auto jit = orc::LLJITBuilder().setJITTargetMachineBuilder(*host).create();
  if (!jit)
    return jit.takeError();
  if (llvm::Error error =
          (*jit)->addIRModule({std::move(code), std::move(context)}))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = (*jit)->lookup(name);
  if (!address)
    return address.takeError();
  return JitFunction{std::move(*jit), address->toPtr<void *>()};
}
