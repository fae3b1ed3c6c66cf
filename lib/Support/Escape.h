// Users' names in messages. The runtime shares this, so it needs no LLVM.

#ifndef TENSOR_OPT_LIB_SUPPORT_ESCAPE_H
#define TENSOR_OPT_LIB_SUPPORT_ESCAPE_H

#include <string>
#include <string_view>

namespace mlir::tx {

/// Spells each control character as `\x1B`, so that the text is one line.
inline std::string escape(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string escaped;
  for (unsigned char c : text) {
    if (c < ' ' || c == '\x7F')
      escaped += {'\\', 'x', kDigits[c / 16], kDigits[c % 16]};
    else
      escaped += static_cast<char>(c);
  }
  return escaped;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_ESCAPE_H
