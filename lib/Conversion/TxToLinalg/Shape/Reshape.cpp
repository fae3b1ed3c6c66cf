// A reshape as a `tensor.collapse_shape` and a `tensor.expand_shape`, which
// merge as few axes as possible, so that fusion can see through them.

#include "Conversion/TxToLinalg/Lowering.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// How many consecutive axes of each shape make up one axis between them.
struct Group {
  size_t from = 0;
  size_t to = 0;
};
} // namespace

static bool isUnit(Size size) { return size.is(1); }

/// The shortest prefixes that are known to have as many elements.
static std::optional<Group> matchPrefixes(ArrayRef<Size> from,
                                          ArrayRef<Size> to) {
  size_t i = llvm::find_if_not(from, isUnit) - from.begin();
  size_t j = llvm::find_if_not(to, isUnit) - to.begin();
  if (i == from.size() || j == to.size())
    return std::nullopt;
  if (isSameSize(from[i], to[j]))
    return Group{i + 1, j + 1};

  int64_t left = 1;
  int64_t right = 1;
  do {
    bool growLeft = left <= right;
    ArrayRef<Size> sizes = growLeft ? from : to;
    size_t &next = growLeft ? i : j;
    int64_t &product = growLeft ? left : right;
    std::optional<int64_t> size =
        next < sizes.size() ? sizes[next++].getConstant() : std::nullopt;
    if (!size || llvm::MulOverflow(product, *size, product))
      return std::nullopt;
  } while (left != right);
  return Group{i, j};
}

/// Takes matching prefixes off both shapes, and leaves an axis in each.
static SmallVector<Group> takePrefixes(Shape &from, Shape &to,
                                       bool takeDynamic) {
  SmallVector<Group> groups;
  while (std::optional<Group> group = matchPrefixes(from, to)) {
    if (group->from == from.size() || group->to == to.size() ||
        (!takeDynamic && !from[group->from - 1].getConstant()))
      break;
    groups.push_back(*group);
    from.erase(from.begin(), from.begin() + group->from);
    to.erase(to.begin(), to.begin() + group->to);
  }
  return groups;
}

static bool haveEqualCounts(ArrayRef<Size> from, ArrayRef<Size> to) {
  while (std::optional<Group> group = matchPrefixes(from, to)) {
    from = from.drop_front(group->from);
    to = to.drop_front(group->to);
  }
  return llvm::all_of(from, isUnit) && llvm::all_of(to, isUnit);
}

static SmallVector<Group> findGroups(Shape from, Shape to) {
  // A dynamic size that both shapes share may be 0, and then says nothing
  // about the other axes: 0x6 reshapes to 0x5.
  bool takeDynamic = haveEqualCounts(from, to);
  SmallVector<Group> groups = takePrefixes(from, to, takeDynamic);
  std::reverse(from.begin(), from.end());
  std::reverse(to.begin(), to.end());
  SmallVector<Group> suffixes = takePrefixes(from, to, takeDynamic);
  groups.push_back({from.size(), to.size()});
  llvm::append_range(groups, llvm::reverse(suffixes));
  return groups;
}

static SmallVector<ReassociationIndices>
getReassociation(ArrayRef<Group> groups, size_t Group::*side) {
  SmallVector<ReassociationIndices> reassociation;
  int64_t axis = 0;
  for (const Group &group : groups) {
    int64_t end = axis + static_cast<int64_t>(group.*side);
    reassociation.push_back(llvm::to_vector<2>(llvm::seq(axis, end)));
    axis = end;
  }
  return reassociation;
}

/// Upstream's `--expand-strided-metadata` crashes on such an expansion.
static bool hasSeveralDynamicFactors(RankedTensorType type,
                                     ArrayRef<ReassociationIndices> split) {
  return llvm::any_of(split, [&](const ReassociationIndices &axes) {
    return llvm::count_if(
               axes, [&](int64_t axis) { return type.isDynamicDim(axis); }) > 1;
  });
}

static Value expandInKernel(Lowering &l, Value tensor,
                            ArrayRef<ReassociationIndices> split,
                            ArrayRef<Size> extents) {
  return l.generate(extents, getElementTypeOrSelf(tensor), [&](Indices at) {
    Shape source(split.size(), 0);
    for (auto [index, axes] : llvm::zip_equal(source, split))
      for (int64_t axis : axes)
        index = index * extents[axis] + at[axis];
    return l.read(tensor, source);
  });
}

// Sizes that are known to conflict follow a check that fails, so any tensor
// will do for them.
Value Lowering::reshape(Value tensor, ArrayRef<Size> extents) {
  Shape from = sizes.getShape(tensor);
  Type element = getElementTypeOrSelf(tensor);
  if (isKnownEmpty(from) || isKnownEmpty(extents))
    return createEmpty(extents, element);

  // Rank 0 has no groups, and all sizes on the other side are 1.
  SmallVector<Group> groups;
  Shape to(extents);
  if (from.empty() || to.empty()) {
    if (llvm::any_of(from.empty() ? to : from,
                     [](Size size) { return (size != 1).is(true); }))
      return createEmpty(extents, element);
    from.assign(from.size(), 1);
    to.assign(to.size(), 1);
  } else {
    groups = findGroups(from, to);
  }

  tensor = castTo(tensor, RankedTensorType::get(getStaticShape(from), element));
  if (groups.size() != from.size())
    tensor = tensor::CollapseShapeOp::create(
        builder, tensor, getReassociation(groups, &Group::from));

  auto type = RankedTensorType::get(getStaticShape(to), element);
  SmallVector<ReassociationIndices> split =
      getReassociation(groups, &Group::to);
  Type collapsed = tensor::CollapseShapeOp::inferCollapsedType(type, split);
  if (!tensor::CastOp::areCastCompatible(tensor.getType(), collapsed))
    return createEmpty(extents, element);
  tensor = castTo(tensor, collapsed);
  if (groups.size() == to.size())
    return tensor;
  if (options.strategy == Strategy::Portable &&
      hasSeveralDynamicFactors(type, split))
    return expandInKernel(*this, tensor, split, to);
  return tensor::ExpandShapeOp::create(builder, type, tensor, split,
                                       getMixed(to));
}
