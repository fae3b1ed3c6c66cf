// The entry function and its inputs.

#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::tx {

llvm::Error addPinnedShape(PinnedShapes &shapes, StringRef text) {
  auto refuse = [&](const Twine &reason) {
    return llvm::createStringError("shape '" + text + "' " + reason);
  };
  if (!text.contains('='))
    return refuse("is not of the form NAME=1x3x?x?");
  auto [name, sizes] = text.rsplit('=');

  SmallVector<StringRef> fields;
  if (!sizes.empty())
    sizes.split(fields, 'x');
  SmallVector<int64_t> shape;
  for (StringRef field : fields) {
    int64_t size = ShapedType::kDynamic;
    if (field != "?" && (field.getAsInteger(10, size) || size < 0))
      return refuse("has '" + field + "' where a size or '?' belongs");
    shape.push_back(size);
  }
  if (!shapes.emplace(name, shape).second)
    return refuse("is the second one for its input");
  return llvm::Error::success();
}

static FailureOr<func::FuncOp> findFunction(ModuleOp module, StringRef name,
                                            Location loc) {
  auto named = module.lookupSymbol<func::FuncOp>(name.empty() ? "main" : name);
  if (named)
    return named;
  if (!name.empty())
    return emitError(loc) << "there is no function @" << name;
  auto candidates =
      llvm::filter_to_vector(module.getOps<func::FuncOp>(),
                             [](func::FuncOp op) { return op.isPublic(); });
  if (candidates.size() == 1)
    return candidates.front();
  if (candidates.empty())
    return emitError(loc) << "there is no @main, and no public function";
  InFlightDiagnostic error = emitError(loc);
  error << "there is no @main; choose the entry function among ";
  llvm::interleaveComma(candidates, error,
                        [&](func::FuncOp op) { error << "@" << op.getName(); });
  return error;
}

FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name,
                                  Location loc) {
  FailureOr<func::FuncOp> entry = findFunction(module, name, loc);
  if (succeeded(entry) && entry->isExternal())
    return emitError(entry->getLoc())
           << "@" << entry->getName() << " has no body";
  return entry;
}

std::string getInputName(func::FuncOp function, unsigned index) {
  if (auto name = function.getArgAttrOfType<StringAttr>(index, kNameAttr))
    return name.str();
  return "arg" + std::to_string(index);
}

FailureOr<BlockArgument> findInput(func::FuncOp entry, StringRef name,
                                   Location loc) {
  SmallVector<std::string> names;
  for (BlockArgument input : entry.getArguments()) {
    names.push_back(getInputName(entry, input.getArgNumber()));
    if (names.back() == name)
      return input;
  }
  return emitError(loc) << "there is no input '" << name
                        << "'; the inputs are [" << llvm::join(names, ", ")
                        << "]";
}

LogicalResult pinShape(func::FuncOp entry, StringRef name,
                       ArrayRef<int64_t> shape, Location loc) {
  FailureOr<BlockArgument> input = findInput(entry, name, loc);
  if (failed(input))
    return failure();
  auto declared = dyn_cast<RankedTensorType>(input->getType());
  ArrayRef<int64_t> sizes =
      declared ? declared.getShape() : ArrayRef<int64_t>();
  if (failed(verifyCompatibleShape(sizes, shape)))
    return emitError(loc) << "input '" << name << "' is " << input->getType()
                          << ", and cannot be pinned to "
                          << RankedTensorType::get(
                                 shape, getElementTypeOrSelf(*input));
  SmallVector<int64_t> pinned;
  for (auto [size, wanted] : llvm::zip_equal(sizes, shape))
    pinned.push_back(ShapedType::isDynamic(wanted) ? size : wanted);
  if (pinned == sizes)
    return success();
  Shape known;
  llvm::copy_if(pinned, std::back_inserter(known),
                [](int64_t size) { return size > 0; });
  if ((saturatingProduct(known) > kMaxSize).is(true))
    return emitError(loc) << "the sizes of input '" << name
                          << "' multiply to more than 2^59";

  input->setType(declared.clone(pinned));
  entry.setType(entry.getFunctionType().clone(entry.front().getArgumentTypes(),
                                              entry.getResultTypes()));
  OpBuilder builder(entry.getBody());
  auto cast =
      tensor::CastOp::create(builder, input->getLoc(), declared, *input);
  input->replaceAllUsesExcept(cast, cast);
  return success();
}

} // namespace mlir::tx
