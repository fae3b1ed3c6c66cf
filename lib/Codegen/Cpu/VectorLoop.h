// The vector form of one loop body, built on demand from its stores.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_VECTORLOOP_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_VECTORLOOP_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tensor-opt/Codegen/Common/Access.h"

namespace mlir::tx {

struct VectorTarget {
  /// `features` are as LLVM spells them, or "host".
  static VectorTarget get(StringRef features);

  int64_t bits = 128;
  /// One instruction permutes eight 32-bit lanes by run-time indices.
  bool hasPermute = false;
};

class VectorLoop {
public:
  /// Fills `target`'s body with `lanes` iterations of `source`'s, starting at
  /// `first`. What is uniform goes before `target`.
  VectorLoop(scf::ParallelOp source, const AccessAnalysis &accesses,
             scf::ForOp target, Value first, int64_t lanes,
             const VectorTarget &cpu);

  void emit();

private:
  /// A buffer as one axis.
  struct FlatBuffer {
    Value elements;
    Value size;
    SmallVector<Value> strides;
  };

  // Values, in Vectorize.cpp.
  /// The value in the first lane.
  Value getScalar(Value value);
  Value getVector(Value value);
  /// Where a scalar can be computed first.
  ImplicitLocOpBuilder &getPlace(Value value);
  /// Runs a loop of the body once for all lanes, on vectors.
  void emitInnerLoop(scf::ForOp loop);
  VectorType getVectorType(Type element) const {
    return VectorType::get(lanes, element);
  }
  Value splat(Value scalar);
  Value constant(int64_t value, Type type = {});

  // Accesses that move by a fixed step, in VectorStrides.cpp.
  const FlatBuffer &flatten(Value buffer);
  Value addProduct(Value sum, Value lhs, Value rhs);
  Value getAddress(Value buffer, ValueRange indices);
  Value offsetBy(Value address, int64_t distance);
  SmallVector<Value> getLaneAddresses(Value buffer, ValueRange indices);
  Value loadVector(Value buffer, Value address, int64_t count);
  Value loadEach(Value buffer, ValueRange addresses);
  Value loadStrided(memref::LoadOp load);
  Value concatenate(ArrayRef<Value> vectors);
  /// Emits the first stores, which are to one buffer, and returns how many.
  size_t emitStores(ArrayRef<memref::StoreOp> stores);

  /// Null unless other loads read the elements beside it. In
  /// VectorTransposes.cpp.
  Value loadTransposed(memref::LoadOp load);

  // Loads through computed indices, in VectorGathers.cpp.
  /// Loads that are near each other in one row, and share a `base` address.
  struct Neighbours {
    Value buffer;
    Value base;
    SmallVector<memref::LoadOp> loads;
    /// Of each load, from `base`, as `i32` lanes.
    SmallVector<Value> offsets;
  };
  Neighbours findNeighbours(memref::LoadOp load);
  Value getOffsets(memref::LoadOp load);
  SmallVector<Value> getAddresses(Value base, Value offsets);
  Value getLastPairStart(memref::LoadOp load);
  std::pair<Value, Value> gatherPair(const Neighbours &group, size_t k);
  SmallVector<Value> gather(const Neighbours &group);
  SmallVector<Value> permuteOrGather(const Neighbours &group);
  void emitGathers(memref::LoadOp load);

  // Loads whose row is computed too, in VectorWarps.cpp.
  void prefetchRowsAhead(const Neighbours &group);
  void emitWarpGathers(memref::LoadOp load);

  Block &body;
  const AccessAnalysis &accesses;
  int64_t lanes;
  VectorTarget cpu;
  /// Before the vector loop, and in it.
  ImplicitLocOpBuilder before;
  ImplicitLocOpBuilder b;
  IRMapping scalars;
  DenseMap<Value, Value> vectors;
  DenseMap<Value, std::unique_ptr<FlatBuffer>> buffers;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_VECTORLOOP_H
