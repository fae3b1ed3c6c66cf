#include "Printable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

std::string mlir::tx::makePrintable(llvm::StringRef text) {
  std::string printable;
  while (!text.empty()) {
    llvm::StringRef character =
        text.take_front(llvm::getNumBytesForUTF8(text.front()));
    if (llvm::sys::unicode::columnWidthUTF8(character) >= 0) {
      printable += character;
    } else {
      character = text.take_front();
      printable += "\\x" + llvm::toHex(character);
    }
    text = text.drop_front(character.size());
  }
  return printable;
}
