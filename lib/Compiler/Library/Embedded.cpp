// Has the assembler include the files in TX_EMBEDDED_FOLDER.

#include "Embedded.h"

#include "llvm/Support/ErrorHandling.h"

#define TX_FOR_EACH_FILE(DO)                                                   \
  DO(Builtins)                                                                 \
  DO(CrossKit)                                                                 \
  DO(CrtBegin)                                                                 \
  DO(CrtEnd)                                                                   \
  DO(LibraryAbi)                                                               \
  DO(LibraryHeader)                                                            \
  DO(Runtime)                                                                  \
  DO(StaticLibc)                                                               \
  DO(TensorHeader)

#define TX_INCLUDE(NAME)                                                       \
  asm(".pushsection .rodata\n"                                                 \
      "txBegin" #NAME ": .incbin \"" TX_EMBEDDED_FOLDER "/" #NAME "\"\n"       \
      "txEnd" #NAME ": .popsection");                                          \
  extern "C" [[gnu::visibility("hidden")]] const char txBegin##NAME[],         \
      txEnd##NAME[];
TX_FOR_EACH_FILE(TX_INCLUDE)

llvm::StringRef mlir::tx::getEmbedded(Embedded file) {
#define TX_CASE(NAME)                                                          \
  case Embedded::NAME:                                                         \
    return {txBegin##NAME, static_cast<size_t>(txEnd##NAME - txBegin##NAME)};
  switch (file) { TX_FOR_EACH_FILE(TX_CASE) }
  llvm_unreachable("unknown file");
}
