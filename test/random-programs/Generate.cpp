// Makes a valid program from a seed.

#include "Generate.h"

#include "Data.h"
#include "Predict.h"
#include "Reference/Shape.h"
#include "Steps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static Step drawStep(Choices &choices) {
  static const SmallVector<Step> tickets = [] {
    SmallVector<Step> all;
    for (ArrayRef<WeightedStep> family :
         {getShapeSteps(), getIndexSteps(), getMathSteps(), getReductionSteps(),
          getSelectionSteps(), getSamplingSteps(), getFlowSteps()})
      for (auto [step, weight] : family)
        all.append(weight, step);
    return all;
  }();
  return choices.among(tickets);
}

Value test::grow(Draft &d, Value x, int64_t count) {
  constexpr int kMaxAttempts = 8;
  for (; count > 0; --count) {
    Choices own = d.split();
    Value start = own.chance(12) ? own.among(d.nodes) : x;
    // A step gets a second chance, or those that often fail would be rare.
    Step step = nullptr;
    Value y;
    for (int k = 0; k < kMaxAttempts && !y; ++k) {
      step = k % 2 == 0 ? drawStep(own) : step;
      y = d.attempt(step, start, own.split());
    }
    x = y ? y : x;
  }
  return x;
}

/// Crops or repeats each dynamic axis of size `from` to size `to`.
static Tensor resizeInput(const Tensor &input, Type type, int64_t from,
                          int64_t to) {
  if (type.isIndex() && input.getElements<int64_t>().front() == from)
    return Tensor::scalar(ElementType::I64, to);
  if (input.getRank() == 0)
    return input;
  Dims dims(input.getShape()), zeros(dims.size(), 0), more = zeros;
  for (auto [axis, size] : llvm::enumerate(dims)) {
    if (size == from && cast<ShapedType>(type).isDynamicDim(axis)) {
      more[axis] = std::max<int64_t>(to - from, 0);
      size = to;
    }
  }
  Tensor padded =
      llvm::cantFail(ref::pad(input, zeros, more, PadMode::Wrap, nullptr));
  return llvm::cantFail(ref::slice(padded, zeros, dims, Dims(dims.size(), 1)));
}

/// Compiling costs far more than running, so dynamic code is also called with
/// other sizes, where those happen to be valid.
static void addCalls(Program &program, Choices &choices) {
  constexpr int kAttempts = 3;
  func::FuncOp function = program.getFunction();
  Tensors first = program.calls.front();
  Dims dynamic;
  for (auto [input, type] : llvm::zip_equal(first, function.getArgumentTypes()))
    for (auto [axis, size] : llvm::enumerate(input.getShape()))
      if (size > 0 && cast<ShapedType>(type).isDynamicDim(axis))
        dynamic.push_back(size);
  for (int k = 0; k < kAttempts && !dynamic.empty(); ++k) {
    int64_t from = choices.among(dynamic);
    auto to = choices.among<int64_t>({0, 1, from - 1, from + 1, from + 1,
                                      from + std::min<int64_t>(from, 16)});
    Tensors inputs;
    for (auto [input, type] :
         llvm::zip_equal(first, function.getArgumentTypes()))
      inputs.push_back(resizeInput(input, type, from, to));
    if (to != from && predict(function, inputs))
      program.calls.push_back(inputs);
  }
}

Program test::generate(MLIRContext &context, uint64_t seed, int64_t maxSize) {
  Draft d(context, seed, maxSize);
  Dims dims =
      d.drawDims(d.among({0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5}));
  Tensor data = drawData(d, d.drawType(), dims);
  d.nodes.push_back(d.chance(3) ? d.addConstant(data) : d.addInput(data));
  grow(d, d.nodes.front(), d.among({1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 7}));
  Program program = d.finish();
  if (failed(verify(*program.module)))
    llvm::reportFatalInternalError("a step is wrong in " +
                                   Twine(debugString(*program.module)));
  addCalls(program, d);
  return program;
}
