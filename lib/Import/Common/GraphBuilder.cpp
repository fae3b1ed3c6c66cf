// Checked creation of ops, and the function around them.

#include "GraphBuilder.h"
#include "Support/Headroom.h"

#include "Compositions.h"
#include "Dialect/Tx/IR/Blobs.h"
#include "SmallTensors.h"
#include "Support/Interrupt.h"
#include "Support/Message.h"
#include "TensorLists.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Diagnostics.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Import/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tx;

std::optional<std::string> tx::findShapeFault(ArrayRef<int64_t> shape) {
  if (std::ssize(shape) > kMaxRank)
    return llvm::formatv("rank {0} exceeds the limit of {1}", shape.size(),
                         kMaxRank);
  Shape factors;
  for (int64_t size : shape) {
    if (size < 0)
      return llvm::formatv("size {0} is negative", size);
    factors.push_back(std::max<int64_t>(size, 1));
  }
  if ((saturatingProduct(factors) > kMaxSize).is(true))
    return "its sizes multiply to more than 2^59";
  return std::nullopt;
}

OwningOpRef<ModuleOp>
tx::reportFailure(llvm::Expected<OwningOpRef<ModuleOp>> module,
                  MLIRContext *context, StringRef path) {
  if (module)
    return std::move(*module);
  emitError(FileLineColLoc::get(context, path, 0, 0))
      << llvm::toString(module.takeError());
  return nullptr;
}

/// The same for a type, whose dynamic sizes may be as small as 1.
static std::optional<std::string> findTypeFault(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> smallest(shape);
  llvm::replace(smallest, ShapedType::kDynamic, int64_t(1));
  return findShapeFault(smallest);
}

static func::FuncOp addMain(ModuleOp module) {
  module.getContext()
      ->loadDialect<func::FuncDialect, scf::SCFDialect, TxDialect>();
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto function = func::FuncOp::create(builder, module.getLoc(), "main",
                                       builder.getFunctionType({}, {}));
  function.addEntryBlock();
  return function;
}

static DictionaryAttr getNameAttrs(Builder &builder, StringRef name) {
  return builder.getDictionaryAttr(
      builder.getNamedAttr(kNameAttr, builder.getStringAttr(name)));
}

GraphBuilder::GraphBuilder(MLIRContext *context, const ImportOptions &options)
    : options(options), module(ModuleOp::create(UnknownLoc::get(context))),
      function(addMain(*module)),
      builder(OpBuilder::atBlockEnd(&function.front(), this)),
      sizes(builder, function.getLoc()), table(function.front(), sizes),
      loc(function.getLoc()) {}

// One size builder serves all nodes, so its ops get their location here.
void GraphBuilder::notifyOperationInserted(Operation *op,
                                           OpBuilder::InsertPoint previous) {
  op->setLoc(loc);
  ++opCount;
}

void GraphBuilder::setSource(StringRef name, const Twine &description) {
  // Run-time errors quote the location as it is.
  loc = NameLoc::get(builder.getStringAttr(escape(name)));
  source = description.str();
  // A node becomes the source a few times.
  constexpr int64_t kMaxSources = 4 * kMaxNodes;
  if (isInterrupted())
    fail(kInterruptedMessage);
  else if (llvm::Error error = checkMemoryMargin())
    fail(toString(std::move(error)));
  else if (opCount > kMaxOps)
    fail("the nodes before it have become " + Twine(opCount) +
         " ops, but the limit is " + Twine(kMaxOps));
  else if (++sourceCount > kMaxSources)
    fail("the graph's calls and loops expand to more than the limit of " +
         Twine(kMaxNodes) + " nodes");
}

Value GraphBuilder::fail(const Twine &message) {
  if (!error)
    error = source.empty() ? message.str() : source + ": " + message.str();
  return {};
}

Value GraphBuilder::failToRun(const Twine &message) {
  if (!error)
    deferrable.emplace(loc, message.str());
  return fail(message);
}

void GraphBuilder::buildIn(Block &block, function_ref<void()> build) {
  OpBuilder::InsertionGuard guard(builder);
  llvm::SaveAndRestore outerLoc(loc);
  llvm::SaveAndRestore outerSource(source);
  builder.setInsertionPointToEnd(&block);
  table.enter(block);
  build();
  table.leave();
}

bool GraphBuilder::deferError(Block &block) {
  if (!deferrable)
    return false;
  buildIn(block, [&] {
    loc = deferrable->first;
    // The message is complete, and holds no placeholder.
    std::string text =
        fillPlaceholders(deferrable->second, [](size_t) { return "{ }"; });
    AssertOp::create(builder, loc, sizes.materialize(Condition(false)), text,
                     ValueRange());
  });
  error.reset();
  deferrable.reset();
  return true;
}

void GraphBuilder::refuse(const Twine &feature, const Twine &user) {
  // The body of a loop is built more than once.
  refusals[feature.str()].insert(user.str());
}

std::string GraphBuilder::listRefusals() const {
  // A real model may use one op hundreds of times.
  constexpr size_t kMaxListed = 5;
  std::string text = "the model uses what is not supported:";
  for (const auto &[feature, users] : refusals) {
    text += "\n  " + feature + ": " +
            llvm::join(users.getArrayRef().take_front(kMaxListed), ", ");
    if (users.size() > kMaxListed)
      text += " and " + std::to_string(users.size() - kMaxListed) + " more";
  }
  return text;
}

void GraphBuilder::require(Condition condition, const Twine &message,
                           ArrayRef<Size> values) {
  SizeBuilder checker(builder, loc,
                      [&](Value holds, StringRef text, ValueRange operands) {
                        AssertOp::create(builder, loc, holds, text, operands);
                      });
  checker.require(condition, message, values);
  if (const std::optional<std::string> &violation = checker.getViolation())
    failToRun(*violation);
}

Value GraphBuilder::addArgument(StringRef name, ArrayRef<int64_t> shape,
                                Type elementType) {
  if (std::optional<std::string> fault = findTypeFault(shape))
    return fail(*fault);
  argumentAttrs.push_back(getNameAttrs(builder, name));
  return function.front().addArgument(RankedTensorType::get(shape, elementType),
                                      loc);
}

void GraphBuilder::addResult(StringRef name, Value value) {
  if (value && isList(value))
    fail("output " + quote(name) + " is a list, not a tensor");
  resultAttrs.push_back(getNameAttrs(builder, name));
  results.push_back(value);
}

llvm::Expected<OwningOpRef<ModuleOp>> GraphBuilder::finish() {
  if (!refusals.empty()) {
    // No answer to a demand would help.
    if (options.demands)
      *options.demands = {};
    return llvm::createStringError(listRefusals());
  }
  if (error)
    return llvm::createStringError(*error);
  loc = function.getLoc();
  auto returnOp = func::ReturnOp::create(builder, loc, results);
  table.eraseDeadOps();
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           returnOp.getOperandTypes()));
  function.setAllArgAttrs(argumentAttrs);
  function.setAllResultAttrs(resultAttrs);
  return std::move(module);
}

Value GraphBuilder::add(function_ref<FailureOr<Value>()> createOp) {
  if (error)
    return {};
  ScopedDiagnosticHandler handler(getContext(), [&](Diagnostic &diagnostic) {
    if (diagnostic.getLocation() != loc)
      return failure();
    failToRun(diagnostic.str());
    return success();
  });
  Value result = createOp().value_or(Value());
  if (!result)
    return {};
  auto type = cast<RankedTensorType>(result.getType());
  if (std::optional<std::string> fault = findTypeFault(type.getShape()))
    return fail(*fault);

  Operation *op = result.getDefiningOp();
  llvm::Expected<Value> evaluated = evaluateSmallOp(*this, op);
  if (!evaluated)
    return failToRun(llvm::toString(evaluated.takeError()));
  if (*evaluated)
    return table.getLeader(*evaluated);
  auto rule = dyn_cast<ShapeRuleOpInterface>(op);
  if (rule && !type.hasStaticShape()) {
    // A violation would stick to the shared builder.
    SizeBuilder own(builder, loc);
    FailureOr<Shape> shape = rule.computeShape(own, op->getOperands());
    if (const std::optional<std::string> &violation = own.getViolation())
      return failToRun(*violation);
    table.setShape(result, *shape);
  }
  return error ? Value() : table.getLeader(result);
}

Value GraphBuilder::getConstant(const Tensor &tensor) {
  return create<ConstantOp>(getTensorType(getContext(), tensor),
                            shareAsAttr(getContext(), tensor));
}

Value GraphBuilder::getScalar(Type elementType, double value) {
  return castTo(*this, getConstant(Tensor::scalar(ElementType::F64, value)),
                elementType);
}
