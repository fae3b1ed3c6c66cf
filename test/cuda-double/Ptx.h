// The syntax of the PTX that LLVM emits.

#ifndef TENSOR_OPT_TEST_CUDA_DOUBLE_PTX_H
#define TENSOR_OPT_TEST_CUDA_DOUBLE_PTX_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::tx::ptx {

enum class Space : uint8_t { Generic, Global, Constant, Shared, Local };

std::optional<Space> parseSpace(llvm::StringRef name);

struct Type {
  /// `b`, `s`, `u`, `f`, or `p` for a predicate.
  char kind = 'b';
  unsigned bits = 32;
  /// 2 for `f16x2`.
  unsigned lanes = 1;
};

std::optional<Type> parseType(llvm::StringRef name);

/// `name`, `number`, `[name+number]`, or with elements `{a, b}` or `a|b`.
struct Operand {
  llvm::StringRef name;
  uint64_t number = 0;
  std::vector<Operand> elements;
};

struct Instruction {
  llvm::StringRef text;
  llvm::StringRef guard;
  bool isGuardNegated = false;
  llvm::StringRef opcode;
  llvm::SmallVector<llvm::StringRef, 4> modifiers;
  std::vector<Operand> operands;
  /// Those that come just before it.
  llvm::SmallVector<llvm::StringRef, 1> labels;
};

struct Variable {
  llvm::StringRef name;
  Space space;
  uint64_t alignment = 1;
  /// The initial value, with the variable's length.
  std::string bytes;
};

struct Register {
  unsigned number;
  unsigned bits;
};

struct Parameter {
  llvm::StringRef name;
  unsigned bytes;
};

struct Kernel {
  llvm::StringRef name;
  std::vector<Parameter> parameters;
  unsigned maxThreads = 1024;
  bool requiresMaxThreads = false;
  llvm::StringMap<Register> registers;
  llvm::StringMap<std::vector<llvm::StringRef>> jumpTables;
  std::vector<Instruction> instructions;
};

/// Points into the text.
struct Program {
  /// 81 for 8.1.
  unsigned version = 0;
  unsigned capability = 0;
  std::vector<Variable> variables;
  std::vector<Kernel> kernels;
};

llvm::Expected<Program> parse(llvm::StringRef text);

} // namespace mlir::tx::ptx

#endif // TENSOR_OPT_TEST_CUDA_DOUBLE_PTX_H
