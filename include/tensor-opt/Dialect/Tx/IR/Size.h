// Arithmetic on sizes that folds where it can and emits `arith` ops where it
// cannot. A rule written with it serves the verifier, rewrites and lowerings.

#ifndef TENSOR_OPT_DIALECT_TX_IR_SIZE_H
#define TENSOR_OPT_DIALECT_TX_IR_SIZE_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

#include <functional>
#include <optional>
#include <string>

namespace mlir::tx {

class SizeBuilder;

/// A constant, an SSA value, or, from a builder that emits nothing, unknown.
template <typename T>
class Folding {
public:
  // Implicit, so that rules read like arithmetic.
  Folding(T constant = T()) : constant(constant) {}
  Folding(SizeBuilder &builder, Value value)
      : builder(&builder), value(value) {}

  std::optional<T> getConstant() const {
    return builder ? std::nullopt : std::optional(constant);
  }
  bool is(T expected) const { return !builder && constant == expected; }

  /// Null for a constant or an unknown.
  Value getValue() const { return value; }
  /// Null for a constant.
  SizeBuilder *getBuilder() const { return builder; }

private:
  SizeBuilder *builder = nullptr;
  Value value;
  T constant{};
};

/// A 64-bit `index`. Arithmetic wraps, so rules clamp before they compute.
using Size = Folding<int64_t>;
using Condition = Folding<bool>;
using Shape = SmallVector<Size, 4>;

Size operator+(Size lhs, Size rhs);
Size operator-(Size lhs, Size rhs);
Size operator-(Size size);
Size operator*(Size lhs, Size rhs);
/// Unsigned, and by a divisor that is not zero.
Size operator/(Size lhs, Size rhs);
Size operator%(Size lhs, Size rhs);
Size min(Size lhs, Size rhs);
Size max(Size lhs, Size rhs);
Size select(Condition condition, Size onTrue, Size onFalse);

Size multiplyAll(ArrayRef<Size> sizes);
/// The product of sizes that are not negative, or `kMaxSize + 1` if greater.
Size saturatingProduct(ArrayRef<Size> sizes);

Condition operator==(Size lhs, Size rhs);
Condition operator!=(Size lhs, Size rhs);
Condition operator<(Size lhs, Size rhs);
Condition operator<=(Size lhs, Size rhs);
Condition operator>(Size lhs, Size rhs);
Condition operator>=(Size lhs, Size rhs);
/// Both sides are always evaluated.
Condition operator&&(Condition lhs, Condition rhs);
Condition operator||(Condition lhs, Condition rhs);

/// Whether the two are the same constant, value, or dimension of a tensor.
bool isSameSize(Size lhs, Size rhs);

/// `size` must not be unknown.
OpFoldResult toOpFoldResult(MLIRContext *context, Size size);
SmallVector<OpFoldResult> toOpFoldResults(MLIRContext *context,
                                          ArrayRef<Size> sizes);

/// The sizes as a type holds them.
SmallVector<int64_t> getStaticShape(ArrayRef<Size> sizes);

/// Makes sizes from IR, and decides what becomes of a rule's requirements.
/// Sizes refer to their builder, and must not outlive it.
class SizeBuilder {
public:
  /// Takes a requirement that is left to run time. Each `{}` in the message
  /// stands for the next value.
  using CheckFn = std::function<void(Value condition, StringRef message,
                                     ValueRange values)>;

  /// Knows types and attributes alone, as a verifier must.
  static SizeBuilder forTypes() { return SizeBuilder(false); }

  /// Also knows what the producers of operands tell, but creates no op.
  static SizeBuilder forAnalysis() { return SizeBuilder(true); }

  /// Creates ops at the insertion point of `builder`. Without `emitCheck`,
  /// undecided requirements are assumed to hold.
  SizeBuilder(OpBuilder &builder, Location loc, CheckFn emitCheck = {})
      : builder(&builder), loc(loc), emitCheck(std::move(emitCheck)) {}

  SizeBuilder(const SizeBuilder &) = delete;
  SizeBuilder &operator=(const SizeBuilder &) = delete;

  Size get(OpFoldResult size);
  Shape get(ArrayRef<OpFoldResult> sizes);
  /// Reads a list in which `ShapedType::kDynamic` stands for the next value.
  Shape get(ArrayRef<int64_t> statics, ValueRange values);
  Size getDim(Value tensor, int64_t axis);
  Shape getShape(Value tensor);

  /// States that `condition` must hold. Each `{}` in `message` stands for the
  /// next of `values`.
  void require(Condition condition, const Twine &message,
               ArrayRef<Size> values = {});

  /// Requires that two sizes are equal, and returns the better known one.
  /// `message` has a `{}` for each.
  Size requireEqual(Size lhs, Size rhs, const Twine &message);

  /// Gives up on a malformed op.
  LogicalResult fail(const Twine &message);

  /// The first requirement that is known not to hold, if any.
  const std::optional<std::string> &getViolation() const { return violation; }

  /// Whether some requirement was neither proved nor refuted.
  bool hasUndecided() const { return undecided; }

  /// The following need a builder that creates ops.
  bool canEmit() const { return builder != nullptr; }
  OpBuilder &getOpBuilder() const { return *builder; }
  Location getLoc() const { return loc; }
  Value materialize(Size size);
  Value materialize(Condition condition);

private:
  explicit SizeBuilder(bool seesProducers) : seesProducers(seesProducers) {}

  OpBuilder *builder = nullptr;
  LocationAttr loc;
  CheckFn emitCheck;
  std::optional<std::string> violation;
  bool seesProducers = true;
  bool undecided = false;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_IR_SIZE_H
