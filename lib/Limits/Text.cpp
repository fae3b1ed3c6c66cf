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
  explicit Scanner(StringRef text) : text(text), rest(text) {}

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
    bool isIndex = false;
  };
  /// A `from_elements` whose type is still to come.
  struct Listing {
    size_t brackets;
    /// What stands before the type, or nothing once that has been passed.
    StringRef separator;
  };

  void scanToken();
  /// What stands before the closing quote.
  StringRef takeString();
  void scanAlias(char sigil);
  void scanWord();
  void followListing();
  void noteShapedType(uint64_t elements);
  bool startsWithIndex(StringRef type) const;
  bool mayBeAffine() const;
  void deepen() { reach(++depth); }
  void reach(int64_t level);

  StringRef text;
  StringRef rest;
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
  std::optional<Listing> listing;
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

StringRef Scanner::takeString() {
  StringRef start = rest;
  // Weights are long strings without escapes, so this looks for quotes alone.
  for (size_t end = rest.find('"'); end != StringRef::npos;
       end = rest.find('"')) {
    size_t backslashes = end - rest.take_front(end).rtrim('\\').size();
    rest = rest.drop_front(end + 1);
    if (backslashes % 2 == 0)
      return start.drop_back(rest.size() + 1);
  }
  rest = rest.take_back(0);
  return start;
}

/// Drops the space and comments that may stand between any two tokens.
static StringRef skipTrivia(StringRef text) {
  constexpr auto kSpace = StringLiteral::withInnerNUL(" \t\n\r\0");
  while ((text = text.ltrim(kSpace)).starts_with("//"))
    text = text.drop_until([](char c) { return c == '\n' || c == '\r'; });
  return text;
}

static StringRef getLeadingName(StringRef text) {
  return text.take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("_$.-").contains(c); });
}

namespace {
struct SpelledShape {
  int64_t rank = 0;
  uint64_t elements = 1;
};
} // namespace

/// Measures the sizes that `text` starts with.
static SpelledShape measureShape(StringRef text) {
  SpelledShape shape;
  for (text = skipTrivia(text); !text.empty(); text = skipTrivia(text)) {
    if (uint64_t size; !text.consumeInteger(10, size))
      shape.elements = llvm::SaturatingMultiply(shape.elements, size);
    else if (text.consume_front("x"))
      ++shape.rank;
    else if (StringRef("?[]").contains(text.front()))
      text = text.drop_front();
    else
      break;
  }
  return shape;
}

bool Scanner::startsWithIndex(StringRef type) const {
  if (!type.starts_with("!"))
    return getLeadingName(type) == "index";
  size_t length = 1 + getLeadingName(type.drop_front()).size();
  return aliases.lookup(type.take_front(length)).isIndex;
}

static bool endsWithListingOp(StringRef text) {
  return text.ends_with("tensor.from_elements") ||
         text.ends_with("vector.from_elements");
}

/// Whether a string, in which any character may be escaped, names a
/// `from_elements`.
static bool namesListingOp(StringRef string) {
  std::string name;
  for (uint8_t code; !string.empty(); string = string.drop_front()) {
    bool isEscape = string.size() > 2 && string[0] == '\\' &&
                    llvm::tryGetHexFromNibbles(string[1], string[2], code);
    name += isEscape ? static_cast<char>(code) : string[0];
    string = string.drop_front(isEscape ? 2 : 0);
  }
  return endsWithListingOp(name);
}

void Scanner::followListing() {
  if (listing && brackets.size() == listing->brackets &&
      rest.starts_with(listing->separator))
    listing->separator = "";
}

void Scanner::noteShapedType(uint64_t elements) {
  if (defined)
    defined->elements = std::max(defined->elements, elements);
  if (listing && listing->separator.empty()) {
    listedElements = elements;
    listing.reset();
  }
}

void Scanner::scanAlias(char sigil) {
  std::string name = sigil + getLeadingName(rest).str();
  rest = rest.drop_front(name.size() - 1);
  if (brackets.empty() && skipTrivia(rest).starts_with("=")) {
    rest = skipTrivia(skipTrivia(rest).drop_front());
    bool isIndex = startsWithIndex(rest);
    defined = &(aliases[name] = {});
    defined->isIndex = isIndex;
  } else if (auto found = aliases.find(name); found != aliases.end()) {
    reach(depth + found->second.depth);
    if (found->second.elements)
      noteShapedType(found->second.elements);
    if (defined)
      defined->expansions += found->second.expansions;
  }
}

bool Scanner::mayBeAffine() const {
  return !brackets.empty() && StringRef(")]").contains(brackets.back().closer);
}

void Scanner::scanWord() {
  StringRef word =
      rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  rest = rest.drop_front(word.size());
  if (mayBeAffine() && llvm::is_contained({"ceildiv", "floordiv", "mod"}, word))
    deepen();
  StringRef next = skipTrivia(rest);
  if (endsWithListingOp(text.drop_back(rest.size())) && !next.empty() &&
      StringRef("%{:").contains(next.front()))
    listing = {brackets.size(), ":"};
  if (!next.consume_front("<"))
    return;
  // The definition of an alias goes on to its bracket.
  rest = skipTrivia(rest);
  if (word == "array")
    hasIndexArray = startsWithIndex(skipTrivia(next));
  SpelledShape shape = measureShape(next);
  lastRank = shape.rank;
  if (word == "tensor" || word == "vector")
    noteShapedType(shape.elements);
}

void Scanner::scanToken() {
  static constexpr StringLiteral kOpeners = "([{<", kClosers = ")]}>";
  followListing();
  if (rest.consume_front("->") || rest.consume_front("<="))
    return;
  if (rest.starts_with("//")) {
    rest = rest.drop_until([](char c) { return c == '\n' || c == '\r'; });
    return;
  }
  char c = rest.front();
  if (llvm::isAlpha(c)) {
    scanWord();
    return;
  }

  rest = rest.drop_front();
  if (size_t kind = kOpeners.find(c); kind != StringRef::npos) {
    brackets.push_back({kClosers[kind], depth});
    deepen();
  } else if (!brackets.empty() && c == brackets.back().closer) {
    depth = brackets.pop_back_val().outside;
  } else if (mayBeAffine() && c == ',') {
    depth = brackets.back().outside + 1;
  } else if (mayBeAffine() && (c == '+' || c == '-' || c == '*')) {
    deepen();
  } else if (c == '"') {
    StringRef string = takeString();
    if (skipTrivia(rest).starts_with("(") && namesListingOp(string))
      listing = {brackets.size(), "->"};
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
    if (listedElements > text.size())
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
