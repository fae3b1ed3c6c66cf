// The vector form of one loop body, built on demand from its stores.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_VECTOR_VECTORLOOP_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_VECTOR_VECTORLOOP_H

#include "Codegen/Common/Access.h"
#include "Codegen/Cpu/VectorTarget.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tx {

/// The most pixels that a lane loads together. A computed axis of dynamic size
/// must have as many.
constexpr int64_t kMaxTaps = 4;

/// The last axis on which the index of `load` differs between lanes.
size_t getComputedAxis(memref::LoadOp load, const AccessAnalysis &accesses);

/// Whether `element` is whole bytes, and fits in an `i32` lane.
inline bool fitsInLane(Type element) {
  return element.isIntOrFloat() &&
         llvm::is_contained({8U, 16U, 32U}, element.getIntOrFloatBitWidth());
}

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

  // Values, in VectorLoop.cpp.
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
  /// Covers the cache lines of all lanes.
  void emitPrefetch(memref::PrefetchOp prefetch);

  // Loads of consecutive elements, in VectorTransposes.cpp.
  void deinterleave(ArrayRef<memref::LoadOp> row, int64_t stride);
  void transposeTiles(ArrayRef<memref::LoadOp> row);
  /// Null unless other loads read the elements beside it.
  Value loadTransposed(memref::LoadOp load, Step stride);

  // Loads through computed indices, in VectorGathers.cpp.
  /// Loads of pixels that follow each other in one row. Each tap is the pixel
  /// after the last one, or else the same.
  struct Neighbours {
    struct Place {
      int64_t tap;
      int64_t channel;
    };
    Value buffer;
    Value base;
    /// Whether each tap is known to be the pixel after the last one.
    bool isConsecutive = true;
    /// The elements of a pixel.
    int64_t channels = 1;
    /// Of each tap, from `base`, as `i32` lanes.
    SmallVector<Value> offsets;
    SmallVector<memref::LoadOp> loads;
    /// Of each load.
    SmallVector<Place> places;
  };
  Neighbours findNeighbours(memref::LoadOp load);
  Value getOffsets(memref::LoadOp load);
  Value getBase(memref::LoadOp load, size_t rank);
  Value viewFrom(Value buffer, Value base);
  SmallVector<Value> getAddresses(Value base, Value offsets);
  /// A vector for each load of `group`.
  SmallVector<Value> gather(const Neighbours &group);
  void emitGathers(memref::LoadOp load);

  // One load for all neighbours in a lane, in VectorRuns.cpp.
  SmallVector<Value> loadWords(Value row, ValueRange addresses, int64_t count);
  SmallVector<Value> loadColumns(Value row, Value starts, int64_t count);
  Value getReach(const Neighbours &group);
  /// The `element`s that are in the low bits of `i32` lanes.
  Value narrowLanes(Value words, Type element);
  SmallVector<Value> loadRuns(const Neighbours &group);

  // One load for all lanes, in VectorWindows.cpp.
  struct Window {
    Value row;
    Value start;
    /// Of the lanes' elements, from `start`.
    Value positions;
    int64_t length;
  };
  int64_t chooseWindowLength(memref::LoadOp load) const;
  Value placeWindows();
  /// Calls `emitBody` once for windows that fit, if any might, and once
  /// without.
  void emitWithWindows(function_ref<void()> emitBody);
  /// Null unless `load` has a window.
  Value loadFromWindow(memref::LoadOp load);

  // Loads whose row is computed too, in VectorWarps.cpp.
  void prefetchRowsAhead(Value view, Value offsets, Value rowStride);
  SmallVector<Value> loadCellRow(const Neighbours &group);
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
  DenseMap<Operation *, Window> windows;
  DenseMap<Value, std::unique_ptr<FlatBuffer>> buffers;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_VECTOR_VECTORLOOP_H
