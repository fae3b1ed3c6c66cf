// A graph of branches and loops, built as an importer would.

#ifndef TENSOR_OPT_TEST_UNIT_CONTROLFLOW_GRAPH_H
#define TENSOR_OPT_TEST_UNIT_CONTROLFLOW_GRAPH_H

#include "../Compiler/Program.h"
#include "Import/Common/Compositions.h"
#include "Import/Common/ControlFlow.h"
#include "Import/Common/SmallTensors.h"
#include "Import/Common/TensorLists.h"

namespace mlir::tx::test {

/// Its inputs are `x`, of two dynamic axes, and the integer `n`.
class Graph : public testing::Test {
protected:
  /// The IR that returns `result`, or else the error.
  std::string finish(Value result) {
    b.addResult("y", result);
    llvm::Expected<OwningOpRef<ModuleOp>> module = b.finish();
    if (!module)
      return llvm::toString(module.takeError());
    std::string text;
    llvm::raw_string_ostream os(text);
    module->get().print(os, OpPrintingFlags().enableDebugInfo());
    return text;
  }

  /// `for (i = 0; i < count; ++i) value = body(i, value)`.
  Value repeat(Value count, Value initial,
               function_ref<Value(Size, Value)> body) {
    Values results = loop(
        b, {integer(0), initial},
        [&](ArrayRef<Value> v) {
          return compare(b, Predicate::Lt, v[0], count);
        },
        [&](ArrayRef<Value> v) {
          return Values{binary<AddOp>(b, v[0], 1),
                        body(getSize(b, v[0]), v[1])};
        });
    return results.empty() ? Value() : results[1];
  }

  Value choose(Value condition, function_ref<Value()> onTrue,
               function_ref<Value()> onFalse) {
    Values results = branch(
        b, condition, [&] { return Values{onTrue()}; },
        [&] { return Values{onFalse()}; });
    return results.empty() ? Value() : results[0];
  }

  Value integer(double value) { return b.getScalar(i64, value); }
  Value isPositive(Value value) { return compare(b, Predicate::Gt, value, 0); }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  ImportOptions options;
  GraphBuilder b{&context, options};
  Type f32 = Float32Type::get(&context);
  Type i64 = IntegerType::get(&context, 64);
  Value x =
      b.addArgument("x", {ShapedType::kDynamic, ShapedType::kDynamic}, f32);
  Value n = b.addArgument("n", {}, i64);
};

inline SmallVector<Tensor> makeInputs(int64_t rows, int64_t columns,
                                      int64_t n) {
  return {makeRandom(ElementType::F32, {rows, columns}), makeIndex(n)};
}

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_CONTROLFLOW_GRAPH_H
