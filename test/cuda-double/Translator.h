// Turns a PTX kernel into a host function that runs one thread.

#ifndef TENSOR_OPT_TEST_CUDA_DOUBLE_TRANSLATOR_H
#define TENSOR_OPT_TEST_CUDA_DOUBLE_TRANSLATOR_H

#include "Ptx.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include <cstdint>
#include <string>

namespace mlir::tx::ptx {

/// What a thread reaches beside its registers.
struct Thread {
  /// The host's address of an access, or null for a fault.
  char *(*resolve)(Thread *thread, uint64_t address, uint32_t bytes,
                   uint32_t space);
  /// A word for each.
  const uint64_t *parameters;
  uint32_t index, count, block, blocks;
};

/// Where a thread starts or stops. A positive number is a barrier.
enum Stop : int8_t { kStart = 0, kFinished = -1, kFaulted = -2 };

/// Runs from `stop` to the next stop. All state is in `registers`, a word each.
using ThreadFunction = int32_t(Thread *thread, uint64_t *registers,
                               int32_t stop);

/// The address of a variable, in its own space and as a generic one, is its
/// number plus one, shifted by this much.
constexpr unsigned kVariableShift = 20;

class Translator {
public:
  Translator(const Program &program, const Kernel &kernel,
             llvm::Module &module);

  /// Defines the `ThreadFunction` `name`.
  llvm::Error translate(llvm::StringRef name);

private:
  void fail(const llvm::Twine &message);
  void translateInstruction();

  // An instruction takes its modifiers. One that is left over is an error.
  bool take(llvm::StringRef modifier);
  llvm::StringRef takeAny(llvm::ArrayRef<llvm::StringRef> choices);
  void require(llvm::StringRef modifier);
  Type takeType();
  Space takeSpace();

  const Operand &getOperand(size_t position);
  llvm::Type *convert(Type type);
  llvm::Value *getSlot(llvm::StringRef name);
  llvm::Value *getField(size_t offset, llvm::Type *type);
  llvm::Value *read(const Operand &operand, Type type);
  llvm::Value *read(size_t position, Type type);
  void write(const Operand &operand, llvm::Value *value, bool isSigned = false);

  llvm::BasicBlock *createBlock();
  llvm::BasicBlock *getLabel(llvm::StringRef name);
  void stop(int32_t where);
  bool translateControl();

  llvm::Value *resolve(const Operand &address, unsigned bytes, Space space);
  bool translateMemory();
  void translateTransfer(bool isLoad);
  void translateAtomic(bool hasResult);
  void translateMove();

  // Arithmetic.cpp. Each returns null for an opcode that is not its own.
  void translateArithmetic();
  llvm::Value *emitInteger(Type type);
  llvm::Value *emitProduct(Type type);
  llvm::Value *emitCarrying(Type type, llvm::Instruction::BinaryOps operation);
  llvm::Value *emitDivision(Type type);
  llvm::Value *emitBits(Type type);
  llvm::Value *emitShift(llvm::Value *value, llvm::Value *amount,
                         llvm::Instruction::BinaryOps operation);
  llvm::Value *emitField(Type type);
  llvm::Value *emitPermutation();
  llvm::Value *emitFloat(Type type);
  llvm::Value *emitComparison(Type type);
  llvm::Value *emitConversion(Type type);

  const Program &program;
  const Kernel &kernel;
  llvm::Module &module;
  llvm::IRBuilder<> builder;
  llvm::Function *function = nullptr;
  llvm::SwitchInst *resumptions = nullptr;
  llvm::BasicBlock *faulted = nullptr;
  llvm::Value *carry = nullptr;
  llvm::StringMap<llvm::BasicBlock *> labels;
  Instruction current;
  std::string error;
};

} // namespace mlir::tx::ptx

#endif // TENSOR_OPT_TEST_CUDA_DOUBLE_TRANSLATOR_H
