// Turns declared inputs into arguments and constants.

#include "Inputs.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::tx;

using DeclaredShape = SmallVector<DeclaredSize>;

static void setSource(GraphBuilder &b, const DeclaredInput &input) {
  b.setSource(input.name, "input " + quote(input.name));
}

static void checkNames(GraphBuilder &b, ArrayRef<DeclaredInput> inputs,
                       const ImportOptions &options) {
  auto check = [&](StringRef option, StringRef name) {
    if (llvm::any_of(inputs, [&](const DeclaredInput &input) {
          return input.name == name;
        }))
      return;
    auto names = llvm::map_range(
        inputs, [](const DeclaredInput &input) { return quote(input.name); });
    b.fail(option + " names " + quote(name) + ", but the model " +
           (inputs.empty() ? "has no input"
                           : "has the inputs " + llvm::join(names, ", ")));
  };
  for (StringRef name : llvm::make_first_range(options.shapes))
    check("--shape", name);
  for (StringRef name : llvm::make_first_range(options.bindings))
    check("--bind", name);
}

/// Adds the sizes that `option` gives to those that are declared.
static void refine(GraphBuilder &b, std::optional<DeclaredShape> &shape,
                   StringRef option, ArrayRef<int64_t> given) {
  if (!shape)
    shape.emplace(given.size());
  if (shape->size() != given.size()) {
    b.fail("has rank " + Twine(shape->size()) + ", but " + option +
           " gives rank " + Twine(given.size()));
    return;
  }
  for (auto [axis, declared, size] : llvm::enumerate(*shape, given)) {
    if (ShapedType::isDynamic(declared.size))
      declared.size = size;
    else if (ShapedType::isStatic(size) && size != declared.size)
      b.fail("axis " + Twine(axis) + " has size " + Twine(declared.size) +
             ", but " + option + " gives " + Twine(size));
  }
}

static DeclaredShape getShape(GraphBuilder &b, const DeclaredInput &input,
                              const ImportOptions &options) {
  std::optional<DeclaredShape> shape = input.shape;
  std::string name = input.name.str();
  if (auto pinned = options.shapes.find(name); pinned != options.shapes.end())
    refine(b, shape, "--shape", pinned->second);
  if (auto bound = options.bindings.find(name);
      bound != options.bindings.end()) {
    const Tensor &value = bound->second;
    refine(b, shape, "--bind", value.getShape());
    if (value.getElementType() != input.elementType)
      b.fail("has elements of type " + getName(input.elementType) +
             ", but --bind gives " + getName(value.getElementType()));
  }
  if (!shape && options.demands)
    options.demands->ranks.insert(name);
  if (!shape)
    b.fail("the model does not declare its rank; give it with --shape");
  return shape.value_or(DeclaredShape());
}

/// A symbol that has a size on one axis has it on all. Some exporters give all
/// dynamic axes one name, so a symbol that is given two sizes means nothing.
static void spreadSizes(MutableArrayRef<DeclaredShape> shapes) {
  llvm::StringMap<std::optional<int64_t>> known;
  for (const DeclaredShape &shape : shapes)
    for (auto [size, symbol] : shape)
      if (!symbol.empty() && ShapedType::isStatic(size) &&
          known.try_emplace(symbol, size).first->second != size)
        known[symbol].reset();
  for (DeclaredShape &shape : shapes) {
    for (auto &[size, symbol] : shape) {
      if (!known.contains(symbol))
        continue;
      if (std::optional<int64_t> only = known.at(symbol))
        size = *only;
      else
        symbol = {};
    }
  }
}

/// Asserts that each symbolic size equals the first of its symbol, which then
/// stands for it.
static void shareSizes(GraphBuilder &b, Value argument,
                       ArrayRef<DeclaredSize> declared,
                       llvm::StringMap<Size> &symbols) {
  Shape shape = b.getShape(argument);
  for (auto [axis, size, declaration] : llvm::enumerate(shape, declared)) {
    if (declaration.symbol.empty())
      continue;
    Size first = symbols.try_emplace(declaration.symbol, size).first->second;
    b.require(size == first,
              "axis " + Twine(axis) +
                  " has size {}, but the model declares it equal to an "
                  "earlier input size of {}",
              {size, first});
    size = first;
  }
  b.getSizeTable().setShape(argument, shape);
}

static SmallVector<int64_t> getSizes(ArrayRef<DeclaredSize> shape) {
  return llvm::map_to_vector(
      shape, [](const DeclaredSize &declared) { return declared.size; });
}

/// Tells the caller what to expect, in case the import fails with demands.
static void reportInputs(const ImportOptions &options,
                         ArrayRef<DeclaredInput> inputs,
                         ArrayRef<DeclaredShape> shapes) {
  for (auto [input, shape] : llvm::zip_equal(inputs, shapes)) {
    ValueInfo info{input.name.str(), input.elementType, getSizes(shape)};
    if (options.demands->ranks.contains(info.name))
      info.shape.reset();
    if (!options.bindings.contains(info.name))
      options.demands->inputs.push_back(std::move(info));
  }
}

SmallVector<Value> tx::addInputs(GraphBuilder &b,
                                 ArrayRef<DeclaredInput> inputs) {
  const ImportOptions &options = b.getOptions();
  checkNames(b, inputs, options);
  SmallVector<DeclaredShape> shapes;
  for (const DeclaredInput &input : inputs) {
    setSource(b, input);
    shapes.push_back(getShape(b, input, options));
  }
  spreadSizes(shapes);
  if (options.demands)
    reportInputs(options, inputs, shapes);

  SmallVector<Value> values;
  llvm::StringMap<Size> symbols;
  for (auto [input, shape] : llvm::zip_equal(inputs, shapes)) {
    setSource(b, input);
    if (auto bound = options.bindings.find(input.name.str());
        bound != options.bindings.end()) {
      values.push_back(b.getConstant(bound->second));
      continue;
    }
    Type elementType = getMlirType(b.getContext(), input.elementType);
    values.push_back(b.addArgument(input.name, getSizes(shape), elementType));
    if (b.hasFailed())
      return {};
    shareSizes(b, values.back(), shape, symbols);
  }
  return values;
}
