// Measures text in one pass, without parsing it. What is malformed is left to
// the parser, which stops there.

#include "Limits/Checks.h"

#include "mlir/IR/Diagnostics.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
class Scanner {
public:
  explicit Scanner(StringRef text) : rest(text), size(text.size()) {}

  /// Stops at the first limit that is passed, and describes it.
  std::optional<std::string> run();
  StringRef getRest() const { return rest; }

private:
  struct Bracket {
    char closer;
    /// The depth around the bracket.
    int64_t outside;
  };
  struct Alias {
    int64_t depth = 0;
    /// Itself, and all that it refers to.
    int64_t expansions = 1;
    /// Those of the type that it stands for.
    uint64_t elements = 0;
  };

  void scanToken();
  void skipString();
  StringRef takeName();
  void scanAlias(char sigil);
  void noteShapedType(uint64_t elements);
  void deepen() { reach(++depth); }
  void reach(int64_t level);

  StringRef rest;
  size_t size;
  SmallVector<Bracket> brackets;
  /// Each operator of an affine expression is a level, as a bracket is.
  int64_t depth = 0;
  int64_t deepest = 0;
  llvm::StringMap<Alias> aliases;
  /// The alias whose definition is being read.
  Alias *defined = nullptr;
  /// Upstream's parser crashes on `array<index>`.
  bool hasIndexArray = false;
  /// For `from_elements`, it lists a type for each element that the result
  /// claims, before it counts the operands.
  bool awaitsListedType = false;
  uint64_t listedElements = 0;
  /// Its lexer takes quadratic time over the sizes of a shape.
  int64_t lastRank = 0;
};
} // namespace

void Scanner::reach(int64_t level) {
  deepest = std::max(deepest, level);
  if (defined)
    defined->depth = std::max(defined->depth, level);
}

void Scanner::skipString() {
  // Weights are long strings without escapes, so this looks for quotes alone.
  for (size_t end = rest.find('"'); end != StringRef::npos;
       end = rest.find('"')) {
    size_t backslashes = end - rest.take_front(end).rtrim('\\').size();
    rest = rest.drop_front(end + 1);
    if (backslashes % 2 == 0)
      return;
  }
  rest = rest.take_back(0);
}

StringRef Scanner::takeName() {
  StringRef name = rest.take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("_$.-").contains(c); });
  rest = rest.drop_front(name.size());
  return name;
}

/// Of the shape that `text` starts with.
static uint64_t countSpelledElements(StringRef text) {
  uint64_t count = 1;
  for (uint64_t size; !(text = text.ltrim(" x")).consumeInteger(10, size);)
    count = llvm::SaturatingMultiply(count, size);
  return count;
}

static bool startsListingOp(StringRef text) {
  bool isGeneric = text.consume_front("\"");
  if (!text.consume_front("tensor.from_elements") &&
      !text.consume_front("vector.from_elements"))
    return false;
  if (isGeneric && !text.consume_front("\"("))
    return false;
  return text.ltrim().starts_with("%") ||
         text.ltrim().starts_with(isGeneric ? ")" : ":");
}

void Scanner::noteShapedType(uint64_t elements) {
  if (defined)
    defined->elements = elements;
  if (std::exchange(awaitsListedType, false))
    listedElements = elements;
}

void Scanner::scanAlias(char sigil) {
  std::string name = sigil + takeName().str();
  if (brackets.empty() && rest.ltrim().starts_with("=")) {
    defined = &(aliases[name] = {});
    rest = rest.ltrim().drop_front().ltrim();
  } else if (auto found = aliases.find(name); found != aliases.end()) {
    reach(depth + found->second.depth);
    if (found->second.elements)
      noteShapedType(found->second.elements);
    if (defined)
      defined->expansions += found->second.expansions;
  }
}

void Scanner::scanToken() {
  static constexpr StringLiteral kOpeners = "([{<", kClosers = ")]}>";
  if (rest.consume_front("->") || rest.consume_front("<="))
    return;
  if (rest.starts_with("//")) {
    rest = rest.drop_until([](char c) { return c == '\n' || c == '\r'; });
    return;
  }
  bool mayBeAffine =
      !brackets.empty() && StringRef(")]").contains(brackets.back().closer);
  awaitsListedType |= startsListingOp(rest);
  char c = rest.front();
  if (llvm::isAlpha(c)) {
    StringRef word = rest.take_while(llvm::isAlnum);
    rest = rest.drop_front(word.size());
    if (mayBeAffine && llvm::is_contained({"ceildiv", "floordiv", "mod"}, word))
      deepen();
    StringRef next = rest.ltrim();
    if (!next.consume_front("<"))
      return;
    if (word == "array")
      hasIndexArray = next.ltrim().starts_with("index");
    lastRank = static_cast<int64_t>(
        next.take_front(next.find_first_not_of("0123456789?x")).count('x'));
    if (word == "tensor" || word == "vector")
      noteShapedType(countSpelledElements(next));
    return;
  }

  rest = rest.drop_front();
  if (size_t kind = kOpeners.find(c); kind != StringRef::npos) {
    brackets.push_back({kClosers[kind], depth});
    deepen();
  } else if (!brackets.empty() && c == brackets.back().closer) {
    depth = brackets.pop_back_val().outside;
  } else if (mayBeAffine && c == ',') {
    depth = brackets.back().outside + 1;
  } else if (mayBeAffine && (c == '+' || c == '-' || c == '*')) {
    deepen();
  } else if (c == '"') {
    skipString();
  } else if (c == '#' || c == '!') {
    scanAlias(c);
  } else if (c == '\n' && brackets.empty()) {
    defined = nullptr;
  }
}

std::optional<std::string> Scanner::run() {
  while (!rest.empty()) {
    scanToken();
    if (hasIndexArray)
      return "an array cannot hold index; use i64";
    // Short of that, the limit is left to the ops, which lowering may exceed.
    if (lastRank > kMaxSyntaxDepth)
      return "rank " + std::to_string(lastRank) + " exceeds the limit of " +
             std::to_string(kMaxRank);
    if (listedElements > size)
      return "from_elements has fewer operands than its " +
             std::to_string(listedElements) + " elements";
    if (deepest > kMaxSyntaxDepth)
      return "the syntax nests " + std::to_string(deepest) +
             " deep, but the limit is " + std::to_string(kMaxSyntaxDepth);
    if (defined && defined->expansions > kMaxOps)
      return "an alias expands to " + std::to_string(defined->expansions) +
             " others, but the limit is " + std::to_string(kMaxOps);
  }
  return std::nullopt;
}

LogicalResult tx::checkTextLimits(llvm::MemoryBufferRef text,
                                  MLIRContext *context) {
  Scanner scanner(text.getBuffer());
  std::optional<std::string> fault = scanner.run();
  if (!fault)
    return success();
  StringRef read = text.getBuffer().drop_back(scanner.getRest().size());
  size_t column = read.size() - (read.rfind('\n') + 1);
  return emitError(FileLineColLoc::get(context, text.getBufferIdentifier(),
                                       read.count('\n') + 1, column),
                   *fault);
}
