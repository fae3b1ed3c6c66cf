// The parts of `--tx-gpu-to-spirv`. The patterns run before the conversion
// proper, and leave a mixture of ops that upstream's patterns convert rightly.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_SPIRV_LOWERING_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_SPIRV_LOWERING_H

#include "Word.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tx {

/// A buffer is its address, and workgroup memory a pointer to an array. Null
/// unless `type` is flat.
Type getSpirvBufferType(MemRefType type);

/// The integer that holds a scalar in memory or in a vector.
IntegerType getStoredType(Type scalar);
/// SPIR-V's vectors have four lanes at most, so ours are packed into 32-bit
/// words. Null unless `type` has one axis.
Type getPackedType(VectorType type);
/// As stored.
SmallVector<Word> getLanes(ImplicitLocOpBuilder &b, Value vector);
Value packLanes(ImplicitLocOpBuilder &b, VectorType type, ArrayRef<Word> lanes);

/// Passes between a type and its form in SPIR-V, until the conversion.
inline Value bridge(ImplicitLocOpBuilder &b, Value value, Type type) {
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

/// Makes a kernel with loops set its status if a driver has cut them short.
void detectCutLoops(gpu::GPUFuncOp kernel);

/// The same bits, of which a driver can know nothing before the kernel runs.
Word makeOpaque(Word word);
/// Makes opaque each float from which a driver could derive a constant zero.
void hideZeros(gpu::GPUFuncOp kernel);

void populateSpirvArithPatterns(RewritePatternSet &patterns);
void populateSpirvMemoryPatterns(RewritePatternSet &patterns);
void populateSpirvVectorPatterns(RewritePatternSet &patterns);

/// Moves the body of `kernel` to a function of `module` that reads its
/// parameters from push constants. Null after an error.
spirv::FuncOp moveToSpirvFunction(gpu::GPUFuncOp kernel,
                                  spirv::ModuleOp module);
/// Once `function` is converted, declares it with its modes of execution.
void declareEntryPoint(spirv::FuncOp function, int32_t threads);
/// What the ops of `module` need of a device, and no more.
spirv::VerCapExtAttr deduceRequirements(spirv::ModuleOp module);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_SPIRV_LOWERING_H
