// Links an object into this process.

#include "Jit.h"

#include "tensor-opt/Compiler/MachineCode.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir;
using namespace mlir::tx;
namespace orc = llvm::orc;

llvm::Expected<JitFunction> tx::compileForHost(ModuleOp module,
                                               StringRef name) {
  auto object = emitMachineCode(module);
  if (!object)
    return object.takeError();
  auto jit = orc::LLJITBuilder().create();
  if (!jit)
    return jit.takeError();
  if (llvm::Error error = (*jit)->addObjectFile(std::move(*object)))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = (*jit)->lookup(name);
  if (!address)
    return address.takeError();
  return JitFunction{std::move(*jit), address->toPtr<void *>()};
}
