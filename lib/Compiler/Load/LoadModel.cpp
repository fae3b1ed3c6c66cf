// Reads a model, finds its entry function, and pins or binds that one's inputs.

#include "tensor-opt/Compiler/LoadModel.h"

#include "Dialect/Tx/IR/Blobs.h"
#include "Limits/Checks.h"
#include "Runtime/Arguments.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/SymbolTable.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"
#include "tensor-opt/IO/MlirFile.h"
#include "tensor-opt/Import/Onnx.h"
#include "tensor-opt/Import/TensorFlow.h"
#include "tensor-opt/Import/Torch.h"
#include "llvm/Support/MemoryBuffer.h"

#include <array>

namespace mlir::tx {

llvm::Error checkInput(const ValueInfo &input, const Tensor &value) {
  return toError(runtime::checkInputs(std::array{toView(input)},
                                      std::array{toView(value)}));
}

static FailureOr<func::FuncOp>
findRunnableEntry(ModuleOp module, StringRef name, Location file) {
  FailureOr<func::FuncOp> entry = findEntry(module, name, file);
  if (failed(entry) || failed(Signature::get(*entry)))
    return failure();
  return entry;
}

/// Replaces the input by a constant.
static LogicalResult bindInput(func::FuncOp entry, StringRef name,
                               const Tensor &value, Location file) {
  FailureOr<BlockArgument> input = findInput(entry, name, file);
  if (failed(input))
    return failure();
  Type type = input->getType();
  if (llvm::Error error = checkInput(
          Signature::get(entry)->inputs[input->getArgNumber()], value))
    return emitError(file) << "bound " << toString(std::move(error));

  OpBuilder builder(entry.getBody());
  Location loc = input->getLoc();
  Value constant;
  if (isa<TensorType>(type) && !getElementTypeOrSelf(type).isIndex())
    constant = ConstantOp::create(builder, loc,
                                  shareAsAttr(builder.getContext(), value));
  else
    constant =
        arith::ConstantOp::create(builder, loc, toAttribute(value, type));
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
  auto text = decodeMlirFile(llvm::MemoryBuffer::getMemBuffer(*source.buffer));
  if (!text) {
    emitError(getFileLoc(source, context), toString(text.takeError()));
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = parseWithinLimits(**text, context);
  if (!module || failed(checkUnloweredProgramLimits(*module)) ||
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
    return importOnnx(*source.buffer, context, options, source.externalFiles);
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
  if (!module || (source.format == SourceFormat::Mlir &&
                  failed(checkProgramLimits(*module))))
    return failure();
  FailureOr<func::FuncOp> entry =
      findRunnableEntry(*module, options.entry, getFileLoc(source, context));
  if (failed(entry))
    return failure();
  return LoadedModel{std::move(module), *entry, *Signature::get(*entry)};
}

} // namespace mlir::tx
