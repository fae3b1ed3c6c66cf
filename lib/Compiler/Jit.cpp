// Links an object into this process.

#include "Jit.h"

#include "ForkGuard.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir;
using namespace mlir::tx;
namespace orc = llvm::orc;

static void destroyJit(orc::LLJIT *jit) {
  ForkGuard guard;
  delete jit;
}

llvm::Expected<JitFunction> tx::loadObject(llvm::MemoryBufferRef object,
                                           llvm::StringRef name) {
  auto jit = orc::LLJITBuilder().create();
  if (!jit)
    return jit.takeError();
  if (llvm::Error error =
          (*jit)->addObjectFile(llvm::MemoryBuffer::getMemBuffer(
              object, /*RequiresNullTerminator=*/false)))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = (*jit)->lookup(name);
  if (!address)
    return address.takeError();
  return JitFunction{{jit->release(), destroyJit}, address->toPtr<TxEntry>()};
}
