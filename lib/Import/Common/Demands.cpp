// Finds the inputs that decide a rank or an axis.

#include "GraphBuilder.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/PointerIntPair.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tx;

/// A larger input is the model's data, which differs in every call.
static constexpr int64_t kMaxDemandedElements = 1024;

namespace {
/// The arguments that a value depends on, by number.
struct Sources {
  std::set<unsigned> shapes;
  std::set<unsigned> values;
};
} // namespace

/// The values that flow into `op`, through its regions too.
static SetVector<Value> getInflow(Operation *op) {
  SetVector<Value> inflow(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inflow);
  return inflow;
}

static Sources findSources(Value root, Block &entry) {
  Sources sources;
  // The flag says that only the value's shape matters.
  using Need = llvm::PointerIntPair<Value, 1, bool>;
  SetVector<Need> needs;
  needs.insert({root, false});
  for (size_t next = 0; next < needs.size(); ++next) {
    Value value = needs[next].getPointer();
    bool isShape = needs[next].getInt();
    auto type = dyn_cast<ShapedType>(value.getType());
    if (isShape && type && type.hasStaticShape())
      continue;
    auto argument = dyn_cast<BlockArgument>(value);
    if (argument && argument.getOwner() == &entry) {
      (isShape ? sources.shapes : sources.values)
          .insert(argument.getArgNumber());
      continue;
    }
    Operation *op = value.getDefiningOp();
    if (!op)
      continue;
    bool readsShapes =
        isa<tensor::DimOp>(op) ||
        (isShape && isa<ShapeRuleOpInterface, tensor::CastOp>(op));
    for (Value operand : getInflow(op))
      needs.insert(
          {operand, readsShapes && isa<ShapedType>(operand.getType())});
  }
  return sources;
}

static bool isData(BlockArgument argument) {
  auto type = cast<ShapedType>(argument.getType());
  return type.hasStaticShape() ? type.getNumElements() > kMaxDemandedElements
                               : type.getRank() > 1;
}

Value GraphBuilder::demandConstant(Value value, const Twine &what) {
  if (hasFailed())
    return {};
  std::string message =
      (what + " decides a rank or an axis, but is known only at run time")
          .str();
  Block &entry = function.front();
  Sources sources = findSources(value, entry);
  if (llvm::any_of(sources.values,
                   [&](unsigned k) { return isData(entry.getArgument(k)); }))
    return fail(message + ", from the model's data");

  InputDemands unread;
  InputDemands &demands = options.demands ? *options.demands : unread;
  SmallVector<std::string> remedies;
  auto demand = [&](unsigned k, StringRef flag, std::set<std::string> &names) {
    StringRef name = argumentAttrs[k].getAs<StringAttr>(kNameAttr);
    names.insert(name.str());
    remedies.push_back((flag + " for input " + quote(name)).str());
  };
  for (unsigned k : sources.values)
    demand(k, "--bind", demands.values);
  for (unsigned k : sources.shapes)
    if (!sources.values.contains(k))
      demand(k, "--shape", demands.shapes);
  if (!remedies.empty())
    message += "; give " + llvm::join(remedies, " and ");
  return fail(message);
}

int64_t GraphBuilder::getConstantSize(Size size, const Twine &what) {
  if (!size.getConstant())
    demandConstant(size.getValue(), what);
  return size.getConstant().value_or(0);
}
