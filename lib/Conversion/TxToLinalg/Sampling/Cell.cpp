#include "Cell.h"

#include "Sampler.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <array>

using namespace mlir;
using namespace mlir::tx;

IntegerType tx::getMaskType(Type blendType) {
  return IntegerType::get(blendType.getContext(),
                          blendType.getIntOrFloatBitWidth());
}

Scalar tx::toMask(Scalar flag, Type blendType) {
  return flag.create<arith::ExtSIOp>(getMaskType(blendType), flag);
}

Scalar tx::applyMask(Scalar value, Scalar mask) {
  Scalar bits = value.create<arith::BitcastOp>(mask.getType(), value) & mask;
  return value.create<arith::BitcastOp>(value.getType(), bits);
}

/// Each of `outer` with each of `pair`, or `pair` for the first axis.
static SmallVector<Scalar>
combineAll(ArrayRef<Scalar> outer, std::array<Scalar, 2> pair,
           function_ref<Scalar(Scalar, Scalar)> combine) {
  if (outer.empty())
    return {pair[0], pair[1]};
  SmallVector<Scalar> all;
  for (Scalar lhs : outer)
    for (Scalar rhs : pair)
      all.push_back(combine(lhs, rhs));
  return all;
}

Cell Cell::locate(Lowering &l, ArrayRef<Scalar> coordinates,
                  ArrayRef<Size> sizes, Type blendType, bool isFolded) {
  Type i32 = l.builder.getI32Type();
  Cell cell;
  for (auto [c, n] : llvm::zip_equal(coordinates, sizes)) {
    Scalar below = floor(c);
    Scalar t = (c - below).to(blendType);
    Scalar rest = 1.0 - t;
    Scalar pixel = below.to(i32);
    if (isFolded && !isExactPixel(n - 1))
      pixel = pixel.create<arith::MinSIOp>(pixel, l.getScalar(n - 1).to(i32));
    Scalar first = clamp(pixel, 0.0, l.getScalar(max(n - 2, 0)).to(i32));
    cell.origin.push_back(first);

    // A cell that has moved by one pixel holds one tap, on its other side.
    Scalar shift = pixel - first;
    Scalar stays = shift == 0.0;
    cell.weights = combineAll(cell.weights,
                              {choose(stays, rest, t), choose(stays, t, rest)},
                              [](Scalar lhs, Scalar rhs) { return lhs * rhs; });
    std::array<Scalar, 2> pair{toMask(stays | (shift == -1.0), blendType),
                               toMask(stays | (shift == 1.0), blendType)};
    pair[1] = pair[1] & l.getScalar(select(n > 1, -1, 0)).to(pair[1].getType());
    cell.masks = combineAll(cell.masks, pair,
                            [](Scalar lhs, Scalar rhs) { return lhs & rhs; });
  }
  return cell;
}

SmallVector<Type> Cell::getEntryTypes(size_t rank, Type blendType) {
  SmallVector<Type> types(rank, IntegerType::get(blendType.getContext(), 32));
  types.append(size_t{1} << rank, blendType);
  types.append(size_t{1} << rank, getMaskType(blendType));
  return types;
}

SmallVector<Value> Cell::getEntries() const {
  return llvm::to_vector_of<Value>(
      llvm::concat<const Scalar>(origin, weights, masks));
}

Cell Cell::fromEntries(size_t rank, ArrayRef<Scalar> entries) {
  size_t corners = size_t{1} << rank;
  Cell cell;
  llvm::append_range(cell.origin, entries.take_front(rank));
  llvm::append_range(cell.weights, entries.slice(rank, corners));
  llvm::append_range(cell.masks, entries.take_back(corners));
  return cell;
}

Scalar Cell::blend(Lowering &l, ArrayRef<int64_t> axes, ArrayRef<Size> sizes,
                   Shape source, ReadFn read) const {
  SmallVector<std::array<Size, 2>> pixels;
  for (auto [first, n] : llvm::zip_equal(origin, sizes)) {
    Size index = l.getSize(first);
    pixels.push_back({index, index + select(n > 1, 1, 0)});
  }
  SmallVector<int64_t> strides =
      computeStrides(SmallVector<int64_t>(axes.size(), 2));
  Scalar sum;
  for (auto [corner, weight, mask] : llvm::enumerate(weights, masks)) {
    for (auto [axis, pair, side] : llvm::zip_equal(
             axes, pixels, delinearize(static_cast<int64_t>(corner), strides)))
      source[axis] = pair[side];
    Scalar value = read(source).to(weight.getType());
    Scalar term = fusableProduct(weight, applyMask(value, mask));
    sum = sum ? fusableSum(sum, term) : term;
  }
  return sum;
}
