// Operators on the bits of SSA values.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_SPIRV_WORD_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_SPIRV_WORD_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Builders.h"

#include <variant>

namespace mlir::tx {

/// A signless integer, which counts as unsigned unless a name says otherwise.
/// Each operator creates one op, or folds.
class Word {
public:
  /// A word, or a number that takes the width of the word beside it.
  using Operand = std::variant<Word, int64_t>;

  /// The bits of an integer, a float or a 64-bit `index`.
  Word(ImplicitLocOpBuilder &builder, Value scalar);

  operator Value() const { return value; }
  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  int64_t getWidth() const { return value.getType().getIntOrFloatBitWidth(); }

  /// The bits of `OpTy`'s result.
  template <typename OpTy, typename... Args>
  Word create(Args &&...args) const {
    return {*builder, builder->createOrFold<OpTy>(std::forward<Args>(args)...)};
  }
  Word constant(int64_t number) const;
  Word resize(int64_t width) const;
  Word resizeSigned(int64_t width) const;
  /// The scalar of `type` that has the low bits of this word.
  Value as(Type type) const;

  Word operator+(Operand rhs) const;
  Word operator-(Operand rhs) const;
  Word operator*(Operand rhs) const;
  Word operator&(Operand rhs) const;
  Word operator|(Operand rhs) const;
  Word operator^(Operand rhs) const;
  Word operator-() const { return constant(0) - *this; }
  Word operator~() const { return *this ^ -1; }
  /// The amount may have any width, but must be less than this word's.
  Word operator<<(Operand amount) const;
  Word operator>>(Operand amount) const;

  Word is(Operand rhs) const;
  Word isNot(Operand rhs) const;
  Word isBelow(Operand rhs) const;
  Word isAbove(Operand rhs) const;
  Word isNegative() const;
  Word minSigned(Operand rhs) const;
  Word maxSigned(Operand rhs) const;
  /// As an `i32`.
  Word countLeadingZeros() const;

  /// Of an `i1`. One of the two choices must be a word.
  Word choose(Operand onTrue, Operand onFalse) const;

private:
  Word resolve(Operand operand) const;

  ImplicitLocOpBuilder *builder;
  Value value;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_SPIRV_WORD_H
