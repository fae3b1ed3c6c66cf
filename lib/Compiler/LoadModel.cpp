// Reads a model, finds its entry function, and pins or binds that one's inputs.

#include "tensor-opt/Compiler/LoadModel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Parser/Parser.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"
#include "tensor-opt/Import/Onnx.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::tx {

llvm::Error checkInput(func::FuncOp function, unsigned index,
                       const Tensor &value) {
  Type type = function.getArgumentTypes()[index];
  if (hasType(value, type))
    return llvm::Error::success();
  return llvm::createStringError(llvm::formatv(
      "input '{0}' must be {1}, but is {2}", getInputName(function, index),
      type, getTensorType(function.getContext(), value)));
}

static LogicalResult checkSignature(func::FuncOp entry) {
  for (Type type : llvm::concat<const Type>(entry.getArgumentTypes(),
                                            entry.getResultTypes()))
    if (!getElementType(type) ||
        !(isa<RankedTensorType>(type) || type.isIntOrIndexOrFloat()))
      return emitError(entry.getLoc())
             << "@" << entry.getName() << " cannot take or return " << type
             << ": expected a ranked tensor or a scalar of a tx element type";
  return success();
}

/// Replaces the input by a constant.
static LogicalResult bindInput(func::FuncOp entry, StringRef name,
                               const Tensor &value, Location file) {
  FailureOr<BlockArgument> input = findInput(entry, name, file);
  if (failed(input))
    return failure();
  if (llvm::Error error = checkInput(entry, input->getArgNumber(), value))
    return emitError(file) << "bound " << toString(std::move(error));

  OpBuilder builder(entry.getBody());
  Location loc = input->getLoc();
  Type type = input->getType();
  TypedAttr attr = toAttribute(value, type);
  Value constant;
  if (auto elements = dyn_cast<ElementsAttr>(attr);
      elements && !elements.getElementType().isIndex())
    constant = ConstantOp::create(builder, loc, elements);
  else
    constant = arith::ConstantOp::create(builder, loc, attr);
  if (constant.getType() != type)
    constant = tensor::CastOp::create(builder, loc, type, constant);
  input->replaceAllUsesWith(constant);
  return entry.eraseArgument(input->getArgNumber());
}

/// Does for parsed IR what an importer does with its options.
static LogicalResult specialize(LoadedModel &model,
                                const ImportOptions &options, Location file) {
  if (options.shapes.empty() && options.bindings.empty())
    return success();
  func::FuncOp &entry = model.entry;
  entry.getContext()
      ->loadDialect<TxDialect, arith::ArithDialect, tensor::TensorDialect>();
  // Callers need the function as it is.
  if (!SymbolTable::symbolKnownUseEmpty(entry, *model.module)) {
    entry = entry.clone();
    SymbolTable(*model.module).insert(entry);
  }
  // Inputs keep their names when those before them are bound.
  for (unsigned i = 0; i < entry.getNumArguments(); ++i)
    entry.setArgAttr(
        i, kNameAttr,
        StringAttr::get(entry.getContext(), getInputName(entry, i)));
  for (const auto &[name, shape] : options.shapes)
    if (failed(pinShape(entry, name, shape, file)))
      return failure();
  for (const auto &[name, value] : options.bindings)
    if (failed(bindInput(entry, name, value, file)))
      return failure();
  return success();
}

FailureOr<LoadedModel> loadModel(StringRef path, MLIRContext *context,
                                 const LoadOptions &options) {
  Location file = FileLineColLoc::get(context, path, 0, 0);
  bool isOnnx = path.ends_with_insensitive(".onnx");
  if (!isOnnx && !path.ends_with_insensitive(".mlir") &&
      !path.ends_with_insensitive(".mlirbc"))
    return emitError(file)
           << "unknown kind of model: expected .mlir, .mlirbc or .onnx";
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return emitError(file) << buffer.getError().message();

  LoadedModel model;
  if (isOnnx) {
    model.module = importOnnx(**buffer, context, options);
  } else {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(std::move(*buffer), SMLoc());
    model.module = parseSourceFile<ModuleOp>(sources, context);
  }
  if (!model.module)
    return failure();

  FailureOr<func::FuncOp> entry = findEntry(*model.module, options.entry, file);
  if (failed(entry) || failed(checkSignature(*entry)))
    return failure();
  model.entry = *entry;
  if (!isOnnx && failed(specialize(model, options, file)))
    return failure();
  return model;
}

} // namespace mlir::tx
