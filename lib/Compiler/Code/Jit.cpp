// Links objects into this process.

#include "Jit.h"

#include "Codegen/Cpu/Marks.h"
#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/MemoryMargin.h"
#include "Weights.h"

#include "tensor-opt/Compiler/Profile.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir;
using namespace mlir::tx;
namespace orc = llvm::orc;

static void destroyJit(orc::LLJIT *jit) {
  ForkGuard guard;
  delete jit;
}

llvm::Expected<JitFunction>
tx::loadObjects(llvm::ArrayRef<std::unique_ptr<llvm::MemoryBuffer>> objects,
                const void *weights, llvm::StringRef name) {
  if (llvm::Error error = checkMemoryMargin())
    return error;
  auto jit = orc::LLJITBuilder().create();
  if (!jit)
    return jit.takeError();
  for (const auto &object : objects)
    if (llvm::Error error =
            (*jit)->addObjectFile(llvm::MemoryBuffer::getMemBuffer(
                *object, /*RequiresNullTerminator=*/false)))
      return error;
  if (llvm::Error error = (*jit)->getMainJITDylib().define(orc::absoluteSymbols(
          {{(*jit)->mangleAndIntern(kProfileFunction),
            orc::ExecutorSymbolDef::fromPtr(Profile::mark)},
           {(*jit)->mangleAndIntern(kWeightsSymbol),
            orc::ExecutorSymbolDef::fromPtr(weights)}})))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = (*jit)->lookup(name);
  if (!address)
    return address.takeError();
  return JitFunction{{jit->release(), destroyJit}, address->toPtr<TxEntry>()};
}
