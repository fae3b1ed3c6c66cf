// The ops that put elements or slices into numbered groups.

#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

#include <limits>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

/// The group of each slice of input 0, as `i64`. All must be below `count`.
static Value readGroups(GraphBuilder &b, Node &node, Size count) {
  Shape shape = b.getShape(node.getInput(0));
  Shape leading = b.getShape(node.getInput(1));
  if (leading.size() > shape.size())
    return b.fail("the groups have rank " + Twine(leading.size()) +
                  ", but the data has rank " + Twine(shape.size()));
  for (auto [given, size] : llvm::zip(leading, shape))
    b.require(given == size, "there are {} groups for an axis of size {}",
              {given, size});
  Value groups = castTo(b, node.getInput(1), b.getOpBuilder().getI64Type());
  assertAll(b, compare(b, Predicate::Lt, groups, getSizeTensor(b, count, {})),
            "a group's number is not below the number of groups");
  return groups;
}

/// What an empty segment holds. The extremes are finite.
static double getEmptyValue(Combiner combiner, Type type) {
  if (combiner == Combiner::Sum || combiner == Combiner::Prod)
    return combiner == Combiner::Prod ? 1 : 0;
  // An integer saturates.
  double largest = std::numeric_limits<double>::infinity();
  if (auto real = dyn_cast<FloatType>(type))
    largest = APFloat::getLargest(real.getFloatSemantics()).convertToDouble();
  return combiner == Combiner::Min ? largest : -largest;
}

template <Combiner combiner>
static Values convertSegments(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value data = node.getInput(0);
  Size count = node.getSize(2);
  b.require(count >= 0, "there cannot be {} segments", {count});
  Value groups = readGroups(b, node, count);
  if (b.hasFailed())
    return {};
  // A negative number drops its slice, here into a spare first segment.
  Value targets = binary<AddOp>(b, binary<MaxOp>(b, groups, -1), 1);
  Shape shape{count + 1};
  llvm::append_range(shape,
                     llvm::drop_begin(b.getShape(data), getRank(groups)));
  Type type = getElementTypeOrSelf(data);
  Value empty =
      broadcastTo(b, b.getScalar(type, getEmptyValue(combiner, type)), shape);
  Value segments =
      b.create<ScatterNdOp>(empty, unsqueeze(b, targets, -1), data, combiner);
  return {sliceAxis(b, segments, 0, 1, count)};
}

static Values convertPartition(GraphBuilder &b, Node &node) {
  int64_t count = node.getOutputCount("num_partitions", 1);
  if (!node.takeInputs(2))
    return {};
  // A first axis gives even a scalar a position.
  Value data = unsqueeze(b, node.getInput(0), 0);
  Value groups = unsqueeze(b, readGroups(b, node, count), 0);
  assertAll(b, compare(b, Predicate::Ge, groups, 0),
            "a partition's number is negative");
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t group) {
    Value isMember = compare(b, Predicate::Eq, groups, double(group));
    return b.create<GatherNdOp>(data, nonzero(b, isMember));
  });
}

static Values convertBucketize(GraphBuilder &b, Node &node) {
  ArrayRef<float> boundaries = node.getFloats("boundaries");
  if (!llvm::is_sorted(boundaries))
    b.fail("the boundaries are not sorted");
  if (!node.takeInputs(1))
    return {};
  OpBuilder &builder = b.getOpBuilder();
  Value x = unsqueeze(b, node.getInput(0), -1);
  Type type = getElementTypeOrSelf(node.getInput(0));
  if (!type.isF64())
    type = builder.getF32Type();
  Value limits = castTo(b, b.getList(boundaries), type);
  // NaN is below no boundary, and so in the last bucket.
  Value isPast =
      b.create<NotOp>(compare(b, Predicate::Lt, castTo(b, x, type), limits));
  return {
      reduce(b, Combiner::Sum, castTo(b, isPast, builder.getI32Type()), -1)};
}

void tf::addGroupConverters(Converters &converters) {
  converters["Bucketize"] = {convertBucketize};
  converters["DynamicPartition"] = {convertPartition};
  converters["UnsortedSegmentMax"] = {convertSegments<Combiner::Max>};
  converters["UnsortedSegmentMin"] = {convertSegments<Combiner::Min>};
  converters["UnsortedSegmentProd"] = {convertSegments<Combiner::Prod>};
  converters["UnsortedSegmentSum"] = {convertSegments<Combiner::Sum>};
}
