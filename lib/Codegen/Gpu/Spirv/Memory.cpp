// Loads, stores and atomics, on device addresses and on workgroup memory.
// Memory holds integers, whatever the type of its elements.

#include "Lowering.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

Type tx::getSpirvBufferType(MemRefType type) {
  if (type.getRank() != 1 || !type.getLayout().isIdentity() ||
      !type.getElementType().isIntOrIndexOrFloat())
    return {};
  if (!gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type))
    return IntegerType::get(type.getContext(), 64);
  if (!type.hasStaticShape())
    return {};
  auto array =
      spirv::ArrayType::get(getStoredType(type.getElementType()),
                            std::max<int64_t>(type.getNumElements(), 1));
  return spirv::PointerType::get(array, spirv::StorageClass::Workgroup);
}

namespace {
/// The memory from one element of a flat buffer on.
class SpirvPlace {
public:
  SpirvPlace(ImplicitLocOpBuilder &b, TypedValue<MemRefType> buffer,
             ValueRange indices)
      : b(b), base(bridge(b, buffer, getSpirvBufferType(buffer.getType()))),
        index(b, indices.front()),
        element(getStoredType(buffer.getType().getElementType())) {}

  bool isShared() const { return isa<spirv::PointerType>(base.getType()); }
  IntegerType getElementType() const { return element; }
  /// Not of workgroup memory.
  Word getAddress() const {
    return Word(b, base) + (index << llvm::Log2_32(element.getWidth() / 8));
  }
  Value getPointer(int64_t offset = 0) const;

private:
  ImplicitLocOpBuilder &b;
  Value base;
  Word index;
  IntegerType element;
};
} // namespace

static Value pointTo(Word address, Type type) {
  return spirv::ConvertUToPtrOp::create(
      address.getBuilder(),
      spirv::PointerType::get(type, spirv::StorageClass::PhysicalStorageBuffer),
      address);
}

Value SpirvPlace::getPointer(int64_t offset) const {
  if (!isShared())
    return pointTo(getAddress() + offset * (element.getWidth() / 8), element);
  Value position = index.resize(32) + offset;
  return spirv::AccessChainOp::create(b, base, position);
}

/// An access through an address must state its alignment, which is its size.
template <typename OpTy>
static OpTy alignNaturally(OpTy access) {
  if (cast<spirv::PointerType>(access.getPtr().getType()).getStorageClass() ==
      spirv::StorageClass::PhysicalStorageBuffer) {
    access.setMemoryAccess(spirv::MemoryAccess::Aligned);
    access.setAlignment(
        *cast<spirv::SPIRVType>(access.getValue().getType()).getSizeInBytes());
  }
  return access;
}

static Value loadThrough(ImplicitLocOpBuilder &b, Value pointer) {
  return alignNaturally(spirv::LoadOp::create(b, pointer));
}

static void storeThrough(ImplicitLocOpBuilder &b, Value pointer, Value value) {
  alignNaturally(spirv::StoreOp::create(b, pointer, value));
}

static Value fromStored(Word bits, Type type) {
  return type.isInteger(1) ? Value(bits.isNot(0)) : bits.as(type);
}

static LogicalResult lowerScalarLoad(memref::LoadOp op,
                                     PatternRewriter &rewriter) {
  if (!getSpirvBufferType(op.getMemRefType()))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SpirvPlace place(b, op.getMemref(), op.getIndices());
  rewriter.replaceOp(
      op, fromStored({b, loadThrough(b, place.getPointer())}, op.getType()));
  return success();
}

static LogicalResult lowerScalarStore(memref::StoreOp op,
                                      PatternRewriter &rewriter) {
  if (!getSpirvBufferType(op.getMemRefType()))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SpirvPlace place(b, op.getMemref(), op.getIndices());
  Word bits = Word(b, op.getValue()).resize(place.getElementType().getWidth());
  storeThrough(b, place.getPointer(), bits);
  rewriter.eraseOp(op);
  return success();
}

/// Whether the vector's packed words are one access. Workgroup memory is typed,
/// so there each lane is its own.
static bool movesWhole(const SpirvPlace &place, VectorType type) {
  int64_t bits = type.getNumElements() * place.getElementType().getWidth();
  return !place.isShared() && llvm::is_contained({32, 64, 128}, bits);
}

static LogicalResult lowerVectorLoad(vector::LoadOp op,
                                     PatternRewriter &rewriter) {
  VectorType type = op.getVectorType();
  if (!getSpirvBufferType(op.getMemRefType()) || !getPackedType(type))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SpirvPlace place(b, op.getBase(), op.getIndices());
  if (movesWhole(place, type)) {
    Value pointer = pointTo(place.getAddress(), getPackedType(type));
    rewriter.replaceOp(op, bridge(b, loadThrough(b, pointer), type));
    return success();
  }
  SmallVector<Word> lanes;
  for (int64_t lane = 0; lane < type.getNumElements(); ++lane)
    lanes.emplace_back(b, loadThrough(b, place.getPointer(lane)));
  rewriter.replaceOp(op, packLanes(b, type, lanes));
  return success();
}

static LogicalResult lowerVectorStore(vector::StoreOp op,
                                      PatternRewriter &rewriter) {
  VectorType type = op.getVectorType();
  if (!getSpirvBufferType(op.getMemRefType()) || !getPackedType(type))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SpirvPlace place(b, op.getBase(), op.getIndices());
  if (movesWhole(place, type)) {
    Value packed = bridge(b, op.getValueToStore(), getPackedType(type));
    storeThrough(b, pointTo(place.getAddress(), packed.getType()), packed);
  } else {
    int64_t offset = 0;
    for (Word lane : getLanes(b, op.getValueToStore()))
      storeThrough(b, place.getPointer(offset++), lane);
  }
  rewriter.eraseOp(op);
  return success();
}

/// The only atomic that a schedule makes. Every device has it.
static LogicalResult lowerAtomicMaximum(memref::AtomicRMWOp op,
                                        PatternRewriter &rewriter) {
  if (!getSpirvBufferType(op.getMemRefType()) ||
      op.getKind() != arith::AtomicRMWKind::maxs || !op.getType().isInteger(32))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SpirvPlace place(b, op.getMemref(), op.getIndices());
  rewriter.replaceOpWithNewOp<spirv::AtomicSMaxOp>(
      op, op.getType(), place.getPointer(),
      place.isShared() ? spirv::Scope::Workgroup : spirv::Scope::Device,
      spirv::MemorySemantics::None, op.getValue());
  return success();
}

void tx::populateSpirvMemoryPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerScalarLoad)
      .add(lowerScalarStore)
      .add(lowerVectorLoad)
      .add(lowerVectorStore)
      .add(lowerAtomicMaximum);
}
