// Vector loads and stores that move by a fixed step.

#include "Codegen/Common/Bytes.h"
#include "Codegen/Cpu/Tasks/Schedule.h"
#include "VectorLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tx;

/// A vector of `i1` is packed into bits, while a buffer has a byte for each.
static bool hasVectorLayout(MemRefType type) {
  return type.getElementType().isIndex() ||
         type.getElementTypeBitWidth() % 8 == 0;
}

const VectorLoop::FlatBuffer &VectorLoop::flatten(Value buffer) {
  std::unique_ptr<FlatBuffer> &flat = buffers[buffer];
  if (flat)
    return *flat;
  auto parts = memref::ExtractStridedMetadataOp::create(before, buffer);
  auto get = [&](ArrayRef<OpFoldResult> values) {
    return getValueOrCreateConstantIndexOp(before, before.getLoc(), values);
  };
  SmallVector<Value> strides = get(parts.getConstifiedMixedStrides());
  Value one = constant(1);
  Value size = one;
  for (auto [extent, stride] :
       llvm::zip_equal(get(parts.getConstifiedMixedSizes()), strides)) {
    Value steps = before.createOrFold<arith::SubIOp>(extent, one);
    size = before.createOrFold<arith::AddIOp>(
        size, before.createOrFold<arith::MulIOp>(steps, stride));
  }
  Value elements = memref::ReinterpretCastOp::create(
      before, parts.getBaseBuffer(), parts.getConstifiedMixedOffset(),
      ArrayRef<OpFoldResult>(size),
      ArrayRef<OpFoldResult>(before.getIndexAttr(1)));
  flat = std::make_unique<FlatBuffer>(FlatBuffer{elements, size, strides});
  return *flat;
}

Value VectorLoop::addProduct(Value sum, Value lhs, Value rhs) {
  return b.createOrFold<arith::AddIOp>(sum,
                                       b.createOrFold<arith::MulIOp>(lhs, rhs));
}

Value VectorLoop::offsetBy(Value address, int64_t distance) {
  return b.createOrFold<arith::AddIOp>(address, constant(distance));
}

/// The address of the first lane. Uniform terms go first, to leave the loop.
Value VectorLoop::getAddress(Value buffer, ValueRange indices) {
  Value address = constant(0);
  for (bool uniform : {true, false})
    for (auto [index, stride] :
         llvm::zip_equal(indices, flatten(buffer).strides))
      if (accesses.isUniform(index) == uniform)
        address = addProduct(address, getScalar(index), stride);
  return address;
}

SmallVector<Value> VectorLoop::getLaneAddresses(Value buffer,
                                                ValueRange indices) {
  Value step = constant(0);
  for (auto [index, stride] : llvm::zip_equal(indices, flatten(buffer).strides))
    step =
        addProduct(step, constant(accesses.getStep(index).value_or(0)), stride);
  Value first = getAddress(buffer, indices);
  return llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
    return addProduct(first, step, constant(lane));
  });
}

Value VectorLoop::loadVector(Value buffer, Value address, int64_t count) {
  auto type = VectorType::get(count, getElementTypeOrSelf(buffer));
  return vector::LoadOp::create(b, type, flatten(buffer).elements, address);
}

Value VectorLoop::loadEach(Value buffer, ValueRange addresses) {
  SmallVector<Value> elements =
      llvm::map_to_vector(addresses, [&](Value address) -> Value {
        return memref::LoadOp::create(b, flatten(buffer).elements, address);
      });
  return vector::FromElementsOp::create(
      b, getVectorType(getElementTypeOrSelf(buffer)), elements);
}

Value VectorLoop::concatenate(ArrayRef<Value> parts) {
  if (parts.size() == 1)
    return parts.front();
  Value low = concatenate(parts.drop_back(parts.size() / 2));
  Value high = concatenate(parts.take_back(parts.size() / 2));
  auto count = [](Value v) {
    return cast<VectorType>(v.getType()).getDimSize(0);
  };
  // A shuffle of unequal types would be lowered lane by lane.
  SmallVector<int64_t> mask = llvm::to_vector(llvm::seq(count(high)));
  int64_t total = count(low) + count(high);
  if (count(high) < count(low)) {
    mask.resize(count(low), vector::ShuffleOp::kPoisonIndex);
    high = vector::ShuffleOp::create(b, high, high, mask);
  }
  return vector::ShuffleOp::create(b, low, high,
                                   llvm::to_vector(llvm::seq(total)));
}

Value VectorLoop::loadStrided(memref::LoadOp load) {
  Value buffer = load.getMemref();
  int64_t stride =
      accesses.getStride(load.getMemRefType(), load.getIndices()).value_or(0);
  bool isFar = !isShuffled(stride);
  bool hasVectors = hasVectorLayout(load.getMemRefType());
  if (stride != 1 && stride != -1 && hasVectors)
    if (Value column = loadTransposed(load, stride))
      return column;
  if (isFar || !hasVectors)
    return loadEach(buffer, getLaneAddresses(buffer, load.getIndices()));

  Value first = getAddress(buffer, load.getIndices());
  if (stride == 1)
    return loadVector(buffer, first, lanes);

  // Whole vectors cover the lanes' elements. The last ends with them, so that
  // nothing is read past either end.
  int64_t lowest = std::min<int64_t>(0, stride * (lanes - 1));
  int64_t span = std::abs(stride) * (lanes - 1) + 1;
  Value result;
  for (int64_t part : llvm::seq(std::abs(stride))) {
    int64_t start = lowest + std::min(part * lanes, span - lanes);
    Value loaded = loadVector(buffer, offsetBy(first, start), lanes);
    SmallVector<int64_t> mask;
    for (int64_t lane : llvm::seq(lanes)) {
      int64_t at = lane * stride - start;
      mask.push_back(at >= 0 && at < lanes ? lanes + at : lane);
    }
    result =
        vector::ShuffleOp::create(b, result ? result : loaded, loaded, mask);
  }
  return result;
}

/// Whether the stores, in order, write elements that a vector can cover.
static bool areConsecutive(ArrayRef<memref::StoreOp> stores) {
  memref::StoreOp first = stores.front();
  MemRefType type = first.getMemRefType();
  if (!hasVectorLayout(type))
    return false;
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  for (auto [k, next] : llvm::enumerate(stores)) {
    memref::StoreOp store = next;
    int64_t distance = 0;
    for (auto [from, to, stride] :
         llvm::zip_equal(first.getIndices(), store.getIndices(), strides)) {
      std::optional<Interval> gap = boundDifference(from, to);
      if (!gap || gap->min != gap->max ||
          (gap->min != 0 && ShapedType::isDynamic(stride)))
        return false;
      distance += gap->min * stride;
    }
    if (distance != static_cast<int64_t>(k))
      return false;
  }
  return true;
}

size_t VectorLoop::emitStores(ArrayRef<memref::StoreOp> stores) {
  memref::StoreOp first = stores.front();
  Value buffer = first.getMemref();
  int64_t count =
      accesses.getStride(first.getMemRefType(), first.getIndices()).value_or(0);
  if (count <= 0 || count > std::ssize(stores) ||
      !areConsecutive(stores.take_front(count))) {
    Value value = getVector(first.getValue());
    for (auto [lane, address] :
         llvm::enumerate(getLaneAddresses(buffer, first.getIndices())))
      memref::StoreOp::create(
          b, vector::ExtractOp::create(b, value, static_cast<int64_t>(lane)),
          flatten(buffer).elements, address);
    return 1;
  }

  Value all = concatenate(
      llvm::map_to_vector(stores.take_front(count), [&](memref::StoreOp store) {
        return getVector(store.getValue());
      }));
  SmallVector<int64_t> mask =
      llvm::map_to_vector(llvm::seq(count * lanes), [&](int64_t at) {
        return at % count * lanes + at / count;
      });
  Value interleaved = b.createOrFold<vector::ShuffleOp>(all, all, mask);
  vector::StoreOp::create(b, interleaved, flatten(buffer).elements,
                          getAddress(buffer, first.getIndices()));
  return count;
}

void VectorLoop::emitPrefetch(memref::PrefetchOp prefetch) {
  Value buffer = prefetch.getMemref();
  MemRefType type = prefetch.getMemRefType();
  int64_t line = kCacheLineBytes / getElementBytes(type);
  Step stride = accesses.getStride(type, prefetch.getIndices());
  SmallVector<Value> addresses;
  if (stride && *stride > -line && *stride < line) {
    Value first = getAddress(buffer, prefetch.getIndices());
    for (int64_t at = 0; at < std::abs(*stride) * lanes; at += line)
      addresses.push_back(offsetBy(first, *stride < 0 ? -at : at));
  } else {
    addresses = getLaneAddresses(buffer, prefetch.getIndices());
  }
  for (Value address : addresses)
    memref::PrefetchOp::create(
        b, flatten(buffer).elements, address, prefetch.getIsWrite(),
        prefetch.getLocalityHint(), prefetch.getIsDataCache());
}
