// Finds a module's entry function and its inputs, and pins their shapes. Errors
// are reported at `loc`.

#ifndef TENSOR_OPT_DIALECT_TX_TRANSFORMS_SIGNATURE_H
#define TENSOR_OPT_DIALECT_TX_TRANSFORMS_SIGNATURE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>

namespace mlir::tx {

/// The string attribute that holds the model's name for an argument or result.
inline constexpr llvm::StringLiteral kNameAttr = "tx.name";

/// Shapes by input name. `ShapedType::kDynamic` leaves a size as it is
/// declared.
using PinnedShapes = std::map<std::string, SmallVector<int64_t>>;

/// Adds a shape of the form `NAME=1x3x?x?`. `NAME=` is rank 0.
llvm::Error addPinnedShape(PinnedShapes &shapes, StringRef text);

/// The function `name`; if that is empty, `@main`, or else the only public one.
/// It must have a body.
FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name,
                                  Location loc);

/// The argument's `tx.name`, or else `arg0`, `arg1` and so on.
std::string getInputName(func::FuncOp function, unsigned index);

FailureOr<BlockArgument> findInput(func::FuncOp entry, StringRef name,
                                   Location loc);

/// Makes the input's type more static; its users still see the old type.
/// `entry` must have no callers.
LogicalResult pinShape(func::FuncOp entry, StringRef name,
                       ArrayRef<int64_t> shape, Location loc);

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_TRANSFORMS_SIGNATURE_H
