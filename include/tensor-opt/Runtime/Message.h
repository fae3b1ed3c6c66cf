// The format of run-time errors, which the interpreter and verifier share.

#ifndef TENSOR_OPT_RUNTIME_MESSAGE_H
#define TENSOR_OPT_RUNTIME_MESSAGE_H

#include <cstddef>
#include <string>
#include <string_view>

namespace mlir::tx {

/// Replaces the `k`th `{}` in `message` by `spell(k)`.
template <typename SpellFn>
std::string fillPlaceholders(std::string_view message, SpellFn spell) {
  std::string text;
  size_t count = 0;
  for (size_t at = message.find("{}"); at != std::string_view::npos;
       at = message.find("{}")) {
    text += message.substr(0, at);
    text += spell(count++);
    message.remove_prefix(at + 2);
  }
  return text += message;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_RUNTIME_MESSAGE_H
