// `--tx-refine-shapes`.

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Pass/PassManager.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"

namespace mlir::tx {
#define GEN_PASS_DEF_REFINESHAPESPASS
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// Adds to the op's type the sizes whose terms cancel, as in `n + (8 - n)`.
static bool refineResult(ShapeRuleOpInterface op) {
  Value result = op->getResult(0);
  auto type = cast<RankedTensorType>(result.getType());
  SmallVector<int64_t> sizes;
  for (const SizeExpr &size : SizeExpr::getShape(result))
    sizes.push_back(size.isNonNegative()
                        ? size.getConstant().value_or(ShapedType::kDynamic)
                        : ShapedType::kDynamic);
  if (sizes == type.getShape())
    return false;
  result.setType(type.clone(sizes));
  if (isKnownInvalid(op)) {
    result.setType(type);
    return false;
  }
  OpBuilder builder(op);
  builder.setInsertionPointAfter(op);
  auto castOp = tensor::CastOp::create(builder, op.getLoc(), type, result);
  result.replaceAllUsesExcept(castOp, castOp);
  return true;
}

/// Returns tensors as they are before a cast forgets their sizes.
static void refineResults(func::FuncOp function) {
  auto returned = dyn_cast<func::ReturnOp>(function.front().getTerminator());
  if (!returned)
    return;
  for (OpOperand &operand : returned->getOpOperands()) {
    auto castOp = operand.get().getDefiningOp<tensor::CastOp>();
    if (!tensor::canFoldIntoConsumerOp(castOp))
      continue;
    operand.set(castOp.getSource());
    if (castOp->use_empty())
      castOp.erase();
  }
  function.setType(function.getFunctionType().clone(
      function.getArgumentTypes(), returned.getOperandTypes()));
}

/// Reports the first op that every call runs, and that is known to fail.
static LogicalResult checkPinned(func::FuncOp entry) {
  for (Operation &op : entry.front()) {
    SizeBuilder b = SizeBuilder::forAnalysis();
    if (auto rule = dyn_cast<ShapeRuleOpInterface>(op))
      (void)checkShape(rule, b, op.getOperands());
    else if (auto check = dyn_cast<AssertOp>(op))
      b.require(!matchPattern(check.getCondition(), m_Zero()),
                check.getMessage(),
                b.get(getAsOpFoldResult(check.getValues())));
    if (const std::optional<std::string> &violation = b.getViolation())
      return emitError(op.getLoc())
             << op.getName() << " fails with the pinned shapes: " << *violation;
  }
  return success();
}

namespace {
struct RefineShapesPass : tx::impl::RefineShapesPassBase<RefineShapesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(refine(getOperation())))
      signalPassFailure();
  }

private:
  FailureOr<func::FuncOp> pinInputs(ModuleOp module) {
    Location loc = module.getLoc();
    PinnedShapes pinned;
    for (const std::string &text : shapes)
      if (llvm::Error error = addPinnedShape(pinned, text))
        return emitError(loc) << toString(std::move(error));
    FailureOr<func::FuncOp> function = findEntry(module, entry, loc);
    if (failed(function))
      return failure();
    if (!SymbolTable::symbolKnownUseEmpty(*function, module))
      return emitError(loc) << "@" << function->getName()
                            << " has callers, so its inputs cannot be pinned";
    for (const auto &[name, shape] : pinned)
      if (failed(pinShape(*function, name, shape, loc)))
        return failure();
    return function;
  }

  LogicalResult refine(ModuleOp module) {
    FailureOr<func::FuncOp> pinned = func::FuncOp();
    if (!shapes.empty() || !entry.empty())
      pinned = pinInputs(module);
    if (failed(pinned))
      return failure();

    OpPassManager simplify(ModuleOp::getOperationName());
    simplify.addPass(createSimplifyPass());
    for (bool changed = true; changed;) {
      if (failed(runPipeline(simplify, module)))
        return failure();
      changed = false;
      module.walk(
          [&](ShapeRuleOpInterface op) { changed |= refineResult(op); });
    }
    if (!shapes.empty() && failed(checkPinned(*pinned)))
      return failure();

    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    for (auto function : module.getOps<func::FuncOp>())
      if (function.getBody().hasOneBlock() && users.useEmpty(function))
        refineResults(function);
    return success();
  }
};
} // namespace
