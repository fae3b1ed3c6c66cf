// Parses PTX.

#include "Ptx.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/Twine.h"

#include <algorithm>
#include <utility>

using llvm::StringRef;

namespace mlir::tx::ptx {

std::optional<Space> parseSpace(StringRef name) {
  return llvm::StringSwitch<std::optional<Space>>(name)
      .Case("global", Space::Global)
      .Case("const", Space::Constant)
      .Case("shared", Space::Shared)
      .Case("local", Space::Local)
      .Default(std::nullopt);
}

std::optional<Type> parseType(StringRef name) {
  if (name == "pred")
    return Type{'p', 1};
  if (name == "f16x2")
    return Type{'f', 16, 2};
  unsigned bits;
  if (name.empty() || !StringRef("bsuf").contains(name[0]) ||
      name.drop_front().getAsInteger(10, bits) || bits > 64)
    return std::nullopt;
  return Type{name[0], bits};
}

namespace {
/// After an error the rest of the text is empty, which ends every loop.
class Parser {
public:
  explicit Parser(StringRef text) : rest(text) {}

  llvm::Expected<Program> parseProgram() {
    while (!isAtEnd())
      parseDirective();
    if (!error.empty())
      return llvm::createStringError(error);
    return std::move(program);
  }

private:
  void fail(const llvm::Twine &message) {
    if (error.empty())
      error = (message + " before '" + rest.split('\n').first + "'").str();
    rest = "";
  }

  bool isAtEnd() {
    for (rest = rest.ltrim(); rest.starts_with("//"); rest = rest.ltrim())
      rest = rest.split('\n').second;
    return rest.empty();
  }

  bool accept(StringRef mark) { return !isAtEnd() && rest.consume_front(mark); }

  void expect(StringRef mark) {
    if (!accept(mark))
      fail("expected '" + mark + "'");
  }

  StringRef parseWord() {
    isAtEnd();
    StringRef word = rest.take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("_$%.").contains(c);
    });
    rest = rest.drop_front(word.size());
    if (word.empty())
      fail("expected a word");
    return word;
  }

  /// A float is given by its bits.
  uint64_t parseNumber() {
    bool isNegative = accept("-");
    StringRef word = parseWord();
    bool isFloat = word.consume_front("0f") || word.consume_front("0d");
    word.consume_back("U");
    uint64_t number = 0;
    if (word.getAsInteger(isFloat ? 16 : 0, number))
      fail("expected a number, not '" + word + "'");
    return isNegative ? -number : number;
  }

  Type expectType(StringRef word) {
    std::optional<Type> type = parseType(word.drop_front());
    if (!type)
      fail("unknown type '" + word + "'");
    return type.value_or(Type());
  }

  void parseDirective() {
    StringRef word = parseWord();
    if (word == ".version") {
      auto [major, minor] = parseWord().split('.');
      if (StringRef((major + minor).str()).getAsInteger(10, program.version))
        fail("unknown version");
    } else if (word == ".address_size") {
      parseWord();
    } else if (word == ".target") {
      if (parseWord()
              .drop_until(llvm::isDigit)
              .getAsInteger(10, program.capability))
        fail("unknown target");
    } else if (word == ".entry") {
      parseKernel(program.kernels.emplace_back());
    } else if (word != ".visible" && word != ".weak") {
      parseVariable(word);
    }
  }

  void parseVariable(StringRef directive) {
    std::optional<Space> space = parseSpace(directive.drop_front());
    if (!space)
      return fail("unknown directive '" + directive + "'");
    Variable &variable = program.variables.emplace_back();
    variable.space = *space;
    if (accept(".align"))
      variable.alignment = parseNumber();
    unsigned width = expectType(parseWord()).bits / 8;
    variable.name = parseWord();
    uint64_t length = 1;
    if (accept("[")) {
      length = parseNumber();
      expect("]");
    }
    if (accept("=")) {
      accept("{");
      do {
        uint64_t value = parseNumber();
        variable.bytes.append(reinterpret_cast<char *>(&value), width);
      } while (accept(","));
      accept("}");
    }
    variable.bytes.resize(length * width);
    expect(";");
  }

  Parameter parseParameter() {
    expect(".param");
    unsigned bytes = expectType(parseWord()).bits / 8;
    // What a pointer promises about its target is checked at each access.
    while (accept("."))
      if (parseWord().ends_with("align"))
        parseNumber();
    return {parseWord(), bytes};
  }

  void parseKernel(Kernel &kernel) {
    kernel.name = parseWord();
    expect("(");
    while (!isAtEnd() && !accept(")")) {
      kernel.parameters.push_back(parseParameter());
      accept(",");
    }
    while (!isAtEnd() && !accept("{")) {
      StringRef directive = parseWord();
      uint64_t product = parseNumber();
      while (accept(","))
        product *= parseNumber();
      kernel.requiresMaxThreads |= directive == ".reqntid";
      if (directive == ".maxntid" || directive == ".reqntid")
        kernel.maxThreads = product;
      else if (directive != ".minnctapersm" && directive != ".maxnreg")
        fail("unknown directive '" + directive + "'");
    }
    parseBody(kernel);
  }

  void parseBody(Kernel &kernel) {
    Instruction next;
    for (int depth = 1; depth > 0;) {
      if (isAtEnd())
        return fail("expected '}'");
      if (accept("{")) {
        ++depth;
      } else if (accept("}")) {
        --depth;
      } else if (accept(".reg")) {
        parseRegisters(kernel);
      } else if (accept(".pragma")) {
        rest = rest.split(';').second;
      } else if (rest.starts_with(".")) {
        parseVariable(parseWord());
      } else {
        parseStatement(kernel, next);
      }
    }
    // A kernel may run off its end.
    next.text = next.opcode = "ret";
    kernel.instructions.push_back(next);
  }

  void parseRegisters(Kernel &kernel) {
    Type type = expectType(parseWord());
    auto declare = [&](const llvm::Twine &name) {
      kernel.registers.try_emplace(
          name.str(), Register{kernel.registers.size(), type.bits});
    };
    do {
      StringRef name = parseWord();
      if (!accept("<")) {
        declare(name);
        continue;
      }
      for (uint64_t i = 0, count = parseNumber(); i < count; ++i)
        declare(name + llvm::Twine(i));
      expect(">");
    } while (accept(","));
    expect(";");
  }

  void parseStatement(Kernel &kernel, Instruction &next) {
    next.text = rest.split(';').first;
    if (accept("@")) {
      next.isGuardNegated = accept("!");
      next.guard = parseWord();
    }
    StringRef word = parseWord();
    if (accept(":")) {
      if (!accept(".branchtargets"))
        return next.labels.push_back(word);
      for (const Operand &target : parseOperands(";"))
        kernel.jumpTables[word].push_back(target.name);
      return;
    }
    word.split(next.modifiers, '.');
    next.opcode = next.modifiers.front();
    next.modifiers.erase(next.modifiers.begin());
    next.operands = parseOperands(";");
    kernel.instructions.push_back(std::exchange(next, {}));
  }

  std::vector<Operand> parseOperands(StringRef end) {
    std::vector<Operand> operands;
    if (accept(end))
      return operands;
    do {
      operands.push_back(parseOperand());
      if (accept("|"))
        operands.back() = {"", 0, {operands.back(), parseOperand()}};
    } while (accept(","));
    expect(end);
    return operands;
  }

  Operand parseOperand() {
    Operand operand;
    if (accept("{")) {
      operand.elements = parseOperands("}");
    } else if (accept("[")) {
      operand = parseOperand();
      if (accept("+"))
        operand.number = parseNumber();
      expect("]");
    } else if (!rest.empty() && (llvm::isDigit(rest[0]) || rest[0] == '-')) {
      operand.number = parseNumber();
    } else {
      operand.name = parseWord();
    }
    return operand;
  }

  StringRef rest;
  std::string error;
  Program program;
};
} // namespace

llvm::Expected<Program> parse(StringRef text) {
  return Parser(text).parseProgram();
}

} // namespace mlir::tx::ptx
