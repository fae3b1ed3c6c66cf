// Replaces a number, a word or a bracketed group by another of its kind.

#include "Mutators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::tx::fuzz {

namespace {
struct Span {
  enum Kind : uint8_t { Integer, Float, Type, Value, Word, Group };

  Kind kind;
  StringRef text;
  /// The last word before it, such as the name of its attribute.
  StringRef label;
};
} // namespace

static constexpr std::array<StringLiteral, 17> kTypeNames = {
    "i1",   "i4",   "i8",   "i16",   "i32", "i64",  "i128", "ui8", "ui16",
    "ui32", "ui64", "si32", "index", "f16", "bf16", "f32",  "f64"};

/// The token that `text` begins with, which is empty if that is punctuation.
static Span readToken(StringRef text) {
  if (text.front() == '?')
    return {Span::Integer, text.take_front(), {}};
  if (size_t sign = text.front() == '-';
      text.size() > sign && llvm::isDigit(text[sign])) {
    StringRef number =
        text.slice(0, text.find_first_not_of("0123456789.e+-", sign));
    return {number.contains('.') ? Span::Float : Span::Integer, number, {}};
  }
  StringRef word = text.take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("%._").contains(c); });
  if (llvm::is_contained(kTypeNames, word))
    return {Span::Type, word, {}};
  return {word.starts_with("%") ? Span::Value : Span::Word, word, {}};
}

static std::vector<Span> findSpans(StringRef text) {
  std::vector<Span> spans;
  SmallVector<std::pair<size_t, StringRef>> open;
  StringRef label;
  for (size_t at = 0; at < text.size();) {
    char c = text[at];
    char previous = at ? text[at - 1] : ' ';
    bool partsSizes = c == 'x' && (llvm::isDigit(previous) || previous == '?');
    if (Span token = readToken(text.substr(at));
        !token.text.empty() && !partsSizes) {
      spans.push_back({token.kind, token.text, label});
      label = token.kind == Span::Word ? token.text : label;
      at += token.text.size();
      continue;
    }
    if (StringRef("([{<").contains(c)) {
      open.emplace_back(at, label);
    } else if (StringRef(")]}>").contains(c) && previous != '-' &&
               !open.empty()) {
      auto [start, outerLabel] = open.pop_back_val();
      spans.push_back({Span::Group, text.slice(start, at + 1), outerLabel});
    }
    ++at;
  }
  return spans;
}

static std::string pickReplacement(const Span &span, StringRef donor,
                                   Random &random) {
  if (span.kind == Span::Integer)
    return random.oneIn(8) ? "?" : std::to_string(random.pickInteger());
  if (span.kind == Span::Float)
    return std::to_string(random.pickFloat());
  if (span.kind == Span::Type)
    return random.pick(kTypeNames).str();
  bool keepsLabel = span.kind != Span::Value && !random.oneIn(8);
  SmallVector<Span> alike =
      llvm::filter_to_vector(findSpans(donor), [&](const Span &other) {
        return other.kind == span.kind && other.text != span.text &&
               (!keepsLabel || other.label == span.label) &&
               (span.kind != Span::Group || other.text[0] == span.text[0]);
      });
  return alike.empty() ? "" : random.pick(alike).text.str();
}

std::string mutateText(StringRef input, StringRef donor, Random &random) {
  std::vector<Span> spans = findSpans(input);
  if (spans.empty())
    return donor.str();
  // Most words are keywords, whose change is only a syntax error.
  Span span = random.pick(spans);
  for (int tries = 0; tries < 2 && span.kind != Span::Integer; ++tries)
    if (span.kind == Span::Word || random.oneIn(2))
      span = random.pick(spans);

  std::string result = input.str();
  size_t start = span.text.data() - input.data();
  size_t end = start + span.text.size();
  if (end < input.size() && StringRef(",x").contains(input[end]) &&
      random.oneIn(4)) {
    StringRef item = input.slice(start, end + 1);
    return random.oneIn(2) ? result.erase(start, item.size())
                           : result.insert(start, item);
  }
  // A size or a type usually has to agree with its other mentions.
  bool isEverywhere = span.kind != Span::Value && !random.oneIn(3);
  std::string replacement = pickReplacement(span, donor, random);
  for (const Span &other : llvm::reverse(spans))
    if (isEverywhere ? other.text == span.text
                     : other.text.data() == span.text.data())
      result.replace(other.text.data() - input.data(), other.text.size(),
                     replacement);
  return result;
}

} // namespace mlir::tx::fuzz
