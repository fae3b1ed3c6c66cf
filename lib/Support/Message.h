// The format of run-time errors, which the runtime, the interpreter and the
// verifier share.

#ifndef TENSOR_OPT_LIB_SUPPORT_MESSAGE_H
#define TENSOR_OPT_LIB_SUPPORT_MESSAGE_H

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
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

/// Replaces the `k`th `{}` by the integer `getValue(k)`, or by "?" if there is
/// none. In `{}<f64>` the integer holds the bits of a double.
template <typename ValueFn>
std::string formatMessage(std::string_view message, ValueFn getValue) {
  constexpr std::string_view kFloat = "{}<f64>";
  size_t count = 0;
  auto spellInteger = [&](size_t) -> std::string {
    std::optional<int64_t> value = getValue(count++);
    return value ? std::to_string(*value) : "?";
  };
  std::string text;
  for (size_t at = message.find(kFloat); at != std::string_view::npos;
       at = message.find(kFloat)) {
    text += fillPlaceholders(message.substr(0, at), spellInteger);
    std::array<char, 16> digits{'?'};
    if (std::optional<int64_t> bits = getValue(count++))
      std::snprintf(digits.data(), digits.size(), "%g",
                    std::bit_cast<double>(*bits));
    text += digits.data();
    message.remove_prefix(at + kFloat.size());
  }
  return text + fillPlaceholders(message, spellInteger);
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_MESSAGE_H
