// The dialect, the generated ops and their custom syntax.

#include "Bytecode.h"
#include "Detail.h"
#include "Reference/Math.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

/// `[1, %n]`. Upstream's parser would take -2^63 for a dynamic entry.
static ParseResult
parseMixedList(OpAsmParser &parser,
               SmallVectorImpl<OpAsmParser::UnresolvedOperand> &values,
               DenseI64ArrayAttr &statics) {
  SmallVector<int64_t> entries;
  auto parseEntry = [&]() -> ParseResult {
    OpAsmParser::UnresolvedOperand value;
    OptionalParseResult parsed = parser.parseOptionalOperand(value);
    if (parsed.has_value()) {
      values.push_back(value);
      entries.push_back(ShapedType::kDynamic);
      return *parsed;
    }
    SMLoc loc = parser.getCurrentLocation();
    APInt entry;
    if (parser.parseInteger(entry))
      return failure();
    if (!entry.isSignedIntN(64))
      return parser.emitError(loc, "integer does not fit in 64 signed bits");
    entries.push_back(tx::detail::toStaticEntry(entry.getSExtValue()));
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseEntry))
    return failure();
  statics = parser.getBuilder().getDenseI64ArrayAttr(entries);
  return success();
}

static void printMixedList(OpAsmPrinter &printer, Operation *op,
                           OperandRange values, ArrayRef<int64_t> statics) {
  printDynamicIndexList(printer, op, values, statics);
}

/// One type if the result and operands share it, else `(operands) -> result`.
template <typename... Types>
static ParseResult parseUniformTypes(OpAsmParser &parser, Type &result,
                                     Types &...operands) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseType(result))
    return failure();
  auto function = dyn_cast<FunctionType>(result);
  if (!function) {
    ((operands = result), ...);
    return success();
  }
  if (function.getNumInputs() != sizeof...(Types) ||
      function.getNumResults() != 1)
    return parser.emitError(loc, "expected ")
           << sizeof...(Types) << " operand types and 1 result type";
  const Type *next = function.getInputs().begin();
  ((operands = *next++), ...);
  result = function.getResult(0);
  return success();
}

template <typename... Types>
static void printUniformTypes(OpAsmPrinter &printer, Operation *op, Type result,
                              Types... operands) {
  if (((operands == result) && ...))
    printer << result;
  else
    printer << FunctionType::get(op->getContext(), {operands...}, result);
}

/// In an `oilist`, the generated parser would expect `array<i64: 1, 2>`.
static ParseResult parseWindowList(OpAsmParser &parser,
                                   DenseI64ArrayAttr &list) {
  return parser.parseCustomAttributeWithFallback(list);
}

static void printWindowList(OpAsmPrinter &printer, Operation *,
                            DenseI64ArrayAttr list) {
  printer.printStrippedAttrOrType(list);
}

#include "tensor-opt/Dialect/Tx/IR/Dialect.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tensor-opt/Dialect/Tx/IR/Attributes.cpp.inc"

#define GET_OP_CLASSES
#include "tensor-opt/Dialect/Tx/IR/Ops.cpp.inc"

namespace {
struct TxInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void TxDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tensor-opt/Dialect/Tx/IR/Attributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "tensor-opt/Dialect/Tx/IR/Ops.cpp.inc"
      >();
  addInterfaces<detail::TxBytecodeInterface, TxInlinerInterface>();
}

Operation *TxDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                          Type type, Location loc) {
  auto elements = dyn_cast<ElementsAttr>(value);
  if (!elements)
    return arith::ConstantOp::materialize(builder, value, type, loc);
  if (elements.getType() != type)
    return nullptr;
  return ConstantOp::create(builder, loc, type, elements);
}
