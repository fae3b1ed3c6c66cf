// The interpreter's own `arith` agrees with upstream's folders.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Interpreter/Evaluate.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

#include <limits>

namespace mlir::tx {

static SmallVector<Attribute> listEdgeValues(Type type) {
  SmallVector<Attribute> values;
  if (isa<FloatType>(type)) {
    using Limits = std::numeric_limits<double>;
    for (double value : {0.0, -0.0, 1.5, -2.5, 0.1, 127.9, 255.5, -129.0, 1e30,
                         Limits::infinity(), Limits::quiet_NaN()})
      values.push_back(FloatAttr::get(type, value));
    return values;
  }
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  for (int64_t value : {0, 1, -1, 2, -2, 7, -7})
    values.push_back(IntegerAttr::get(
        type, APInt(64, value, /*isSigned=*/true).trunc(width)));
  for (const APInt &value :
       {APInt::getSignedMinValue(width), APInt::getSignedMaxValue(width)})
    values.push_back(IntegerAttr::get(type, value));
  return values;
}

/// `text` takes `%a` and perhaps `%b`, both of `type`.
static void compareWithFolder(const Twine &text, StringRef type) {
  SCOPED_TRACE(text.str());
  static MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<arith::ArithDialect, func::FuncDialect>();
  auto module = parseSourceString<ModuleOp>(
      llvm::formatv("func.func @f(%a: {0}, %b: {0}) {{ %y = arith.{1} return }",
                    type, text)
          .str(),
      &context);
  ASSERT_TRUE(module);
  Operation *op = &(*module->getOps<func::FuncOp>().begin()).front().front();

  int compared = 0;
  SmallVector<Attribute> values = listEdgeValues(op->getOperand(0).getType());
  for (Attribute a : values) {
    for (Attribute b : values) {
      SmallVector<Attribute> constants{a, b};
      constants.resize(op->getNumOperands());
      SmallVector<OpFoldResult> folded;
      if (failed(op->fold(constants, folded)) || folded.empty() ||
          !isa<Attribute>(folded.front()))
        continue;
      auto operands = llvm::map_to_vector(constants, [](Attribute constant) {
        return llvm::cantFail(toTensor(constant));
      });
      auto results = evaluateOp(op, operands);
      ASSERT_TRUE(bool(results)) << toString(results.takeError());
      EXPECT_EQ(
          Attribute(toAttribute(results->front(), op->getResult(0).getType())),
          cast<Attribute>(folded.front()))
          << llvm::formatv("{0}, {1}", a, b).str();
      ++compared;
    }
  }
  EXPECT_GT(compared, 0);
}

TEST(Arith, Integers) {
  for (StringRef type : {"i8", "index"})
    for (StringRef op :
         {"addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi",
          "minui", "maxui", "divsi", "divui", "remsi", "remui", "floordivsi",
          "ceildivsi", "ceildivui", "cmpi slt,", "cmpi uge,"})
      compareWithFolder(op + " %a, %b : " + type, type);
}

TEST(Arith, Floats) {
  for (StringRef type : {"f16", "f32"}) {
    for (StringRef op : {"addf", "subf", "mulf", "divf", "minimumf", "maximumf",
                         "cmpf olt,", "cmpf une,"})
      compareWithFolder(op + " %a, %b : " + type, type);
    compareWithFolder("negf %a : " + type, type);
  }
}

TEST(Arith, Conversions) {
  for (auto [op, from, to] :
       {std::tuple<StringRef, StringRef, StringRef>("extsi", "i1", "i32"),
        {"extui", "i8", "i64"},
        {"trunci", "i64", "i1"},
        {"index_cast", "i32", "index"},
        {"index_cast", "index", "i16"},
        {"index_castui", "i8", "index"},
        {"sitofp", "i64", "f32"},
        {"uitofp", "i8", "bf16"},
        {"fptosi", "f32", "i8"},
        {"fptoui", "f64", "i8"},
        {"extf", "f16", "f64"},
        {"truncf", "f64", "f32"}})
    compareWithFolder(op + " %a : " + from + " to " + to, from);
}

} // namespace mlir::tx
