// How the interpreter runs functions and upstream's ops.

#include "tensor-opt/Interpreter/Interpreter.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "gtest/gtest.h"

namespace mlir::tx {

static Tensor integer(int64_t value) {
  return Tensor::scalar(ElementType::I64, value);
}

/// Runs `@main`, and gives the integer that it returns or else the error.
static std::string run(StringRef source, ArrayRef<Tensor> inputs) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context
      .loadDialect<TxDialect, affine::AffineDialect, cf::ControlFlowDialect,
                   func::FuncDialect, index::IndexDialect, math::MathDialect>();
  auto module = parseSourceString<ModuleOp>(source, &context, "m.mlir");
  if (!module)
    return "does not parse";
  auto results = interpret(module->lookupSymbol<func::FuncOp>("main"), inputs);
  if (!results)
    return llvm::toString(results.takeError());
  return std::to_string(results->front().getElements<int64_t>().front());
}

/// Runs `body`, which defines `%y` from `%a` and `%b`, all of type `index`.
static std::string runBody(const std::string &body, int64_t a, int64_t b) {
  return run("func.func @main(%a: index, %b: index) -> index {\n" + body +
                 "\nreturn %y : index\n}",
             {integer(a), integer(b)});
}

TEST(Interpreter, RunsSizeArithmetic) {
  const char *body = R"(
    %sizes = tensor.from_elements %a, %b : tensor<2xindex>
    %one = arith.constant 1 : index
    %n = tensor.extract %sizes[%one] : tensor<2xindex>
    %x = tx.iota [%a, %n] axis 0 : tensor<?x?xf32>
    %width = tensor.dim %x, %one : tensor<?x?xf32>
    %half = affine.apply affine_map<(d) -> (d ceildiv 2)>(%width)
    %square = index.mul %half, %half
    %y = arith.addi %square, %a : index)";
  EXPECT_EQ(runBody(body, 3, 7), "19");
  EXPECT_EQ(runBody(body, 0, 7), "16");
}

TEST(Interpreter, RoundsScalarFloats) {
  const char *body = R"(
    %i = arith.index_cast %a : index to i64
    %double = arith.sitofp %i : i64 to f64
    %single = arith.truncf %double : f64 to f32
    %floor = math.floor %single : f32
    %j = arith.fptosi %floor : f32 to i64
    %y = arith.index_cast %j : i64 to index)";
  EXPECT_EQ(runBody(body, 16777217, 0), "16777216");
}

TEST(Interpreter, RefusesUndefinedScalars) {
  EXPECT_EQ(runBody("%y = arith.divsi %a, %b : index", 7, 0),
            "arith.divsi at m.mlir:2:6: the interpreter has no result for "
            "operands (7 : index, 0 : index)");
  const char *shift = "%y = arith.shli %a, %b overflow<nsw> : index";
  EXPECT_EQ(runBody(shift, 1, 62), "4611686018427387904");
  EXPECT_EQ(runBody(shift, 1, 63),
            "arith.shli at m.mlir:2:6: the interpreter has no result for "
            "operands (1 : index, 63 : index)");
}

TEST(Interpreter, ChecksUpstreamTensorOps) {
  std::string iota = "%x = tx.iota [%a] axis 0 : tensor<?xi64>\n";
  EXPECT_EQ(runBody(iota + "%y = tensor.dim %x, %b : tensor<?xi64>", 5, 1),
            "tensor.dim at m.mlir:3:6: axis 1 is out of range for rank 1");
  EXPECT_EQ(runBody(iota + "%e = tensor.extract %x[%b] : tensor<?xi64>\n"
                           "%y = arith.index_cast %e : i64 to index",
                    5, 5),
            "tensor.extract at m.mlir:3:6: index 5 is out of range for axis 0 "
            "of size 5");
  EXPECT_EQ(runBody(iota + "%c = tensor.cast %x : tensor<?xi64> to "
                           "tensor<4xi64>\n%y = index.constant 0",
                    5, 0),
            "tensor.cast at m.mlir:3:6: result 0 is 5xi64, which does not fit "
            "tensor<4xi64>");
}

TEST(Interpreter, StopsAtAFailedAssert) {
  const char *body = "%ok = arith.cmpi eq, %a, %b : index\n"
                     "cf.assert %ok, \"unequal\"\n"
                     "%y = index.add %a, %b";
  EXPECT_EQ(runBody(body, 2, 2), "4");
  EXPECT_EQ(runBody(body, 2, 3), "cf.assert at m.mlir:3:1: unequal");
}

TEST(Interpreter, RefusesOtherOps) {
  EXPECT_EQ(runBody("%x = tensor.empty() : tensor<4xf32>\n"
                    "%y = index.constant 0",
                    0, 0),
            "tensor.empty at m.mlir:2:6: the interpreter cannot run this op");
}

TEST(Interpreter, RunsCallsToABoundedDepth) {
  const char *source = R"(func.func @twice(%x: i64) -> i64 {
      %y = arith.addi %x, %x : i64
      return %y : i64
    }
    func.func @main(%x: i64) -> i64 {
      %y = call @twice(%x) : (i64) -> i64
      %z = call @twice(%y) : (i64) -> i64
      return %z : i64
    })";
  EXPECT_EQ(run(source, integer(5)), "20");
  EXPECT_EQ(runBody("%y = call @main(%a, %b) : (index, index) -> index", 0, 0),
            "func.call at m.mlir:2:6: branches, loops and calls nest more "
            "than 400 deep");
}

TEST(Interpreter, ChecksInputs) {
  const char *source = "func.func @main(%x: f32) -> f32 { return %x : f32 }";
  EXPECT_EQ(run(source, {}),
            "func.func at m.mlir:1:1: the number of inputs is 0, not 1");
  EXPECT_EQ(run(source, integer(1)),
            "func.func at m.mlir:1:1: input 0 is i64, which does not fit f32");
}

} // namespace mlir::tx
