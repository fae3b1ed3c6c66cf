// Conversions into and out of the tx dialect.

#ifndef TENSOR_OPT_CONVERSION_PASSES_H
#define TENSOR_OPT_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir {
class RewritePatternSet;
class TypeConverter;
} // namespace mlir

namespace mlir::tx {

enum class Strategy : uint8_t { Portable, Cpu, Gpu };
enum class Checks : uint8_t { Assert, Clamp, Status };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tensor-opt/Conversion/Passes.h.inc"

/// Makes unsigned integers, and tensors of them, signless.
void populateSignlessTypeConversions(TypeConverter &converter);

/// Lowers every tx op. `converter` must make integers signless.
void populateTxToLinalgPatterns(
    const TypeConverter &converter, RewritePatternSet &patterns,
    const ConvertTxToLinalgPassOptions &options = {});

/// Raises the tensor, tosa and linalg ops that tx has an exact equal of. The
/// tx, arith and tensor dialects must be loaded.
void populateUpstreamToTxPatterns(RewritePatternSet &patterns);

} // namespace mlir::tx

#endif // TENSOR_OPT_CONVERSION_PASSES_H
