// A function under construction, with inputs on which it runs.

#include "Graph.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Interpreter/Evaluate.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

Tensor test::makeDistinct(ArrayRef<int64_t> shape, int64_t salt) {
  Tensor tensor = llvm::cantFail(Tensor::allocate(ElementType::F32, shape));
  for (auto [k, element] : llvm::enumerate(tensor.getElements<float>()))
    element = (0.37F * k + 0.0013F * salt) * (k % 2 == 0 ? -1.0F : 1.0F);
  return tensor;
}

bool test::haveSameBits(const Tensor &lhs, const Tensor &rhs) {
  return lhs.getElementType() == rhs.getElementType() &&
         lhs.getShape() == rhs.getShape() &&
         ArrayRef(lhs.getData(), lhs.getNumBytes()) ==
             ArrayRef(rhs.getData(), rhs.getNumBytes());
}

Graph::Graph(MLIRContext &context)
    : builder(&context),
      function(func::FuncOp::create(builder.getUnknownLoc(), "main",
                                    builder.getFunctionType({}, {}))) {
  builder.setInsertionPointToEnd(function->addEntryBlock());
}

Value Graph::addArgument(Type type, const Tensor &input) {
  Value argument = function->front().addArgument(type, builder.getUnknownLoc());
  inputs.push_back(input);
  values.try_emplace(argument, input);
  return argument;
}

Value Graph::addInput(ArrayRef<int64_t> shape, uint64_t dynamicAxes) {
  Dims declared(shape);
  for (auto [axis, size] : llvm::enumerate(declared))
    if (dynamicAxes >> axis & 1)
      size = ShapedType::kDynamic;
  return addArgument(RankedTensorType::get(declared, builder.getF32Type()),
                     makeDistinct(shape, std::ssize(inputs)));
}

Size Graph::addSizeInput(int64_t value) {
  return sizes.get(addArgument(builder.getIndexType(),
                               Tensor::scalar(ElementType::I64, value)));
}

Value Graph::addConstant(const Tensor &tensor) {
  return add<ConstantOp>(toElementsAttr(builder.getContext(), tensor));
}

Value Graph::addIndices(ArrayRef<int64_t> shape, ArrayRef<int64_t> indices) {
  return add<ConstantOp>(DenseElementsAttr::get(
      RankedTensorType::get(shape, builder.getI64Type()), indices));
}

SmallVector<OpFoldResult> Graph::toList(ArrayRef<Size> list) {
  return toOpFoldResults(builder.getContext(), list);
}

Value Graph::reshape(Value x, ArrayRef<Size> shape) {
  return add<ReshapeOp>(x, toList(shape));
}

Value Graph::transpose(Value x, ArrayRef<int64_t> permutation) {
  return add<TransposeOp>(x, permutation);
}

Value Graph::slice(Value x, int64_t axis, const SliceRange &range) {
  SmallVector<SliceRange> ranges;
  for (Size size : getShape(x))
    ranges.push_back({0, size});
  ranges[axis] = range;
  return add<SliceOp>(x, ranges);
}

Value Graph::flip(Value x, int64_t axis) {
  Size size = sizes.getDim(x, axis);
  return slice(x, axis, {size - 1, size, -1});
}

Tensor Graph::evaluate(Value x) {
  if (auto known = values.find(x); known != values.end())
    return known->second;
  Operation *op = x.getDefiningOp();
  SmallVector<Tensor> operands;
  for (Value operand : op->getOperands())
    operands.push_back(evaluate(operand));
  Tensor result = llvm::cantFail(evaluateOp(op, operands)).front();
  values.try_emplace(x, result);
  return result;
}

func::FuncOp Graph::finish(ValueRange results) {
  func::ReturnOp::create(builder, builder.getUnknownLoc(), results);
  function->setType(builder.getFunctionType(
      function->front().getArgumentTypes(), results.getTypes()));
  return *function;
}
