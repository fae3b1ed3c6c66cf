// Reads a model, finds its entry function, and pins or binds that one's inputs.

#include "tensor-opt/Compiler/LoadModel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"
#include "tensor-opt/Import/Onnx.h"
#include "tensor-opt/Import/TensorFlow.h"
#include "tensor-opt/Import/Torch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::tx {

llvm::Error checkType(const Twine &what, const ValueInfo &info,
                      const Tensor &value) {
  if (value.getElementType() == info.elementType &&
      (!info.shape ||
       succeeded(verifyCompatibleShape(value.getShape(), *info.shape))))
    return llvm::Error::success();
  std::string sizes = info.shape ? "" : "*x";
  for (int64_t size : info.shape.value_or(SmallVector<int64_t>()))
    sizes += ShapedType::isDynamic(size) ? "?x" : std::to_string(size) + "x";
  return llvm::createStringError(
      llvm::formatv("{0} must be tensor<{1}{2}>, but is tensor<{3}>", what,
                    sizes, getName(info.elementType), value.describeType()));
}

llvm::Error checkInput(const ValueInfo &input, const Tensor &value) {
  return checkType("input '" + Twine(input.name) + "'", input, value);
}

static FailureOr<func::FuncOp>
findRunnableEntry(ModuleOp module, StringRef name, Location file) {
  FailureOr<func::FuncOp> entry = findEntry(module, name, file);
  if (failed(entry))
    return failure();
  for (Type type : llvm::concat<const Type>(entry->getArgumentTypes(),
                                            entry->getResultTypes()))
    if (!getElementType(type) ||
        !(isa<RankedTensorType>(type) || type.isIntOrIndexOrFloat()))
      return emitError(entry->getLoc())
             << "@" << entry->getName() << " cannot take or return " << type
             << ": expected a ranked tensor or a scalar of a tx element type";
  return entry;
}

static ValueInfo describe(std::string name, Type type) {
  SmallVector<int64_t> shape;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    shape.assign(tensor.getShape());
  return {std::move(name), *getElementType(type), shape};
}

/// Replaces the input by a constant.
static LogicalResult bindInput(func::FuncOp entry, StringRef name,
                               const Tensor &value, Location file) {
  FailureOr<BlockArgument> input = findInput(entry, name, file);
  if (failed(input))
    return failure();
  Type type = input->getType();
  if (llvm::Error error = checkInput(describe(name.str(), type), value))
    return emitError(file) << "bound " << toString(std::move(error));

  OpBuilder builder(entry.getBody());
  Location loc = input->getLoc();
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

/// Gives the callers of `function` a private copy, which stays as it is.
static LogicalResult detachCallers(func::FuncOp function, ModuleOp module) {
  if (SymbolTable::symbolKnownUseEmpty(function, module))
    return success();
  func::FuncOp copy = function.clone();
  copy.setPrivate();
  StringAttr name = SymbolTable(module).insert(copy);
  return SymbolTable::replaceAllSymbolUses(function, name, module);
}

/// Does for parsed IR what an importer does with its options.
static LogicalResult specialize(ModuleOp module, const LoadOptions &options,
                                Location file) {
  if (!options.outputs.empty())
    return emitError(file)
           << "the outputs of an MLIR function cannot be chosen";
  if (options.shapes.empty() && options.bindings.empty())
    return success();
  FailureOr<func::FuncOp> entry =
      findRunnableEntry(module, options.entry, file);
  if (failed(entry) || failed(detachCallers(*entry, module)))
    return failure();
  MLIRContext *context = module.getContext();
  context->loadDialect<TxDialect, arith::ArithDialect, tensor::TensorDialect>();
  // Inputs keep their names when those before them are bound.
  for (unsigned i = 0; i < entry->getNumArguments(); ++i)
    entry->setArgAttr(i, kNameAttr,
                      StringAttr::get(context, getInputName(*entry, i)));
  for (const auto &[name, shape] : options.shapes)
    if (failed(pinShape(*entry, name, shape, file)))
      return failure();
  for (const auto &[name, value] : options.bindings)
    if (failed(bindInput(*entry, name, value, file)))
      return failure();
  return success();
}

static Location getFileLoc(const Source &source, MLIRContext *context) {
  return FileLineColLoc::get(context, source.getName(), 0, 0);
}

static OwningOpRef<ModuleOp> parseMlir(const Source &source,
                                       MLIRContext *context,
                                       const LoadOptions &options) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(*source.buffer),
                             SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, context);
  if (!module ||
      failed(specialize(*module, options, getFileLoc(source, context))))
    return nullptr;
  return module;
}

OwningOpRef<ModuleOp> loadModule(const Source &source, MLIRContext *context,
                                 const LoadOptions &options) {
  switch (source.format) {
  case SourceFormat::Mlir:
    return parseMlir(source, context, options);
  case SourceFormat::Onnx:
    return importOnnx(*source.buffer, context, options);
  case SourceFormat::GraphDef:
    return importGraphDef(*source.buffer, context, options);
  case SourceFormat::Torch:
    return importTorch(*source.buffer, source.constants, context, options);
  }
  llvm_unreachable("unknown source format");
}

FailureOr<LoadedModel> loadModel(const Source &source, MLIRContext *context,
                                 const LoadOptions &options) {
  OwningOpRef<ModuleOp> module = loadModule(source, context, options);
  if (!module)
    return failure();
  FailureOr<func::FuncOp> entry =
      findRunnableEntry(*module, options.entry, getFileLoc(source, context));
  if (failed(entry))
    return failure();

  LoadedModel model{std::move(module), *entry, {}, {}};
  for (auto [index, type] : llvm::enumerate(entry->getArgumentTypes()))
    model.inputs.push_back(describe(getInputName(*entry, index), type));
  for (auto [index, type] : llvm::enumerate(entry->getResultTypes())) {
    auto name = entry->getResultAttrOfType<StringAttr>(index, kNameAttr);
    model.results.push_back(
        describe(name ? name.str() : "result" + std::to_string(index), type));
  }
  return model;
}

} // namespace mlir::tx
