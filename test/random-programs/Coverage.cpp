// What of the dialect the programs have used.

#include "Coverage.h"

#include "mlir/Support/DebugStringHelper.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static constexpr StringLiteral kRankZero = "an input of rank 0";
static constexpr StringLiteral kEmpty = "an empty input";
static constexpr StringLiteral kThreaded = "an input of over 25,000 elements";
static constexpr StringLiteral kSizeInput = "a size as an input";
static constexpr StringLiteral kShared = "a tensor with several users";
static constexpr StringLiteral kResults = "several results";
static constexpr StringLiteral kCalls = "calls with different sizes";

static std::string describeUse(OperationName op, StringRef detail) {
  return (op.getStringRef() + " with " + detail).str();
}

template <typename... Attrs>
static void listCases(MLIRContext &context, std::set<std::string> &cases) {
  auto list = [&]<typename Attr>(Attr attr) {
    using Enum = decltype(attr.getValue());
    for (int k = 0; !stringifyEnum(static_cast<Enum>(k)).empty(); ++k)
      cases.insert(debugString(Attr::get(&context, static_cast<Enum>(k))));
  };
  (list(Attrs()), ...);
}

Coverage::Coverage(MLIRContext &context) {
  for (RegisteredOperationName op : context.getRegisteredOperations()) {
    if (!isa<TxDialect>(op.getDialect()))
      continue;
    missing.insert(op.getStringRef().str());
    for (StringAttr name : op.getAttributeNames())
      missing.insert(describeUse(op, name));
    if (op.hasInterface<EvaluateOpInterface>())
      missing.insert(describeUse(op, "dynamic sizes"));
  }
  listCases<
#define GET_ATTRDEF_LIST
#include "tensor-opt/Dialect/Tx/IR/Attributes.cpp.inc"
      >(context, missing);
  for (int k : llvm::seq_inclusive(0, static_cast<int>(ElementType::F64)))
    missing.emplace(tx::getName(static_cast<ElementType>(k)));
  for (StringRef item :
       {kRankZero, kEmpty, kThreaded, kSizeInput, kShared, kResults, kCalls})
    missing.emplace(item);
  missing.insert({"scf.if", "scf.index_switch", "scf.for", "scf.while"});
}

void Coverage::add(Operation *op) {
  missing.erase(op->getName().getStringRef().str());
  for (NamedAttribute attr : op->getAttrDictionary()) {
    missing.erase(describeUse(op->getName(), attr.getName()));
    if (isa<TxDialect>(attr.getValue().getDialect()))
      missing.erase(debugString(attr.getValue()));
  }
  for (Value result : op->getResults()) {
    auto type = dyn_cast<RankedTensorType>(result.getType());
    if (!type)
      continue;
    missing.erase(tx::getName(*getElementType(type)).str());
    if (!type.hasStaticShape())
      missing.erase(describeUse(op->getName(), "dynamic sizes"));
    if (result.hasNUsesOrMore(2))
      missing.erase(kShared.str());
  }
}

void Coverage::add(const Program &program) {
  auto note = [&](bool isPresent, StringRef item) {
    if (isPresent)
      missing.erase(item.str());
  };
  func::FuncOp function = program.getFunction();
  function.walk([&](Operation *op) { add(op); });
  note(function.getNumResults() > 1, kResults);
  note(program.calls.size() > 1, kCalls);
  for (auto [input, type] :
       llvm::zip_equal(program.calls.front(), function.getArgumentTypes())) {
    note(input.getRank() == 0 && isa<TensorType>(type), kRankZero);
    note(input.getNumElements() == 0, kEmpty);
    note(input.getNumElements() > 25'000, kThreaded);
    note(type.isIndex(), kSizeInput);
  }
}
