// A node as its converter sees it, and the table of converters.

#ifndef TENSOR_OPT_LIB_IMPORT_ONNX_NODE_H
#define TENSOR_OPT_LIB_IMPORT_ONNX_NODE_H

#include "Import/Common/Compositions.h"
#include "Import/Common/SmallTensors.h"
#include "Scope.h"

#include "llvm/ADT/StringMap.h"

#include <limits>

namespace mlir::tx::onnx {

/// What an input may hold. Widths are not told apart, since each has a meaning.
enum Elements : uint8_t {
  Booleans = 1,
  Integers = 2,
  Floats = 4,
  Numbers = Integers | Floats,
  Anything = Booleans | Numbers
};

/// A converter first reads every attribute that its opset has, then calls
/// `takeInputs`, and builds only if that succeeds. So what is unsupported is
/// found even in a node that depends on an unsupported one.
class Node final : public AttributeReader {
public:
  static constexpr size_t kVariadic = std::numeric_limits<size_t>::max();

  /// Looks up the inputs and attributes, and becomes the builder's source.
  Node(Scope &scope, const NodeProto &proto);

  int64_t getOpset() const { return scope.getOpset(); }
  size_t getNumOutputs() const { return proto.outputs.size(); }
  /// Whether some output from `first` on has a name, and so is not omitted.
  bool namesOutputFrom(size_t first) const;
  /// Drops the results of optional outputs that the node does not list.
  Values keepOutputs(Values results) const;
  /// Makes the ops and errors that follow this node's, as after a subgraph.
  void becomeSource() { scope.setSource(proto); }

  const Attributes &getAttributes() const { return attributes; }
  bool getFlag(StringRef name, bool fallback = false);
  /// These three give null for an unsupported type.
  Value getTensor(StringRef name);
  Value getSparseTensor(StringRef name);
  Type getDataType(StringRef name);
  Subgraph getGraph(StringRef name);

  void refuse(const Twine &feature) override {
    refusals.push_back(feature.str());
  }
  ArrayRef<std::string> getRefusals() const { return refusals; }

  /// Checks that no attribute is left unread, and that there are `required`
  /// inputs and at most `optional` more. Says whether the node can be built.
  bool takeInputs(size_t required, size_t optional = 0);
  /// Checks the first inputs, as far as they are there.
  void requireElements(ArrayRef<Elements> allowed);
  /// The element type that all inputs must have.
  Type getCommonElementType();

  /// Has a null for each that is omitted or could not be imported.
  ArrayRef<Value> getInputs() const { return inputs; }
  bool isOmitted(size_t index) const;
  /// Null if omitted.
  Value getInput(size_t index) const {
    return index < inputs.size() ? inputs[index] : Value();
  }

  /// The one element of an input, at rank 0, or null if the input is omitted.
  Value getScalar(size_t index);
  /// The input as a vector of `length` entries. Without a `length` it decides
  /// a rank, and so its own length is demanded.
  Value getVector(size_t index, std::optional<size_t> length = {});
  /// The entries of such a vector of integers. After an error, which the caller
  /// must check for, there are none.
  Shape getSizes(size_t index, std::optional<size_t> length = {});
  /// The same for constant entries, or nothing if the input is omitted.
  std::optional<SmallVector<int64_t>> getAxes(size_t index);

private:
  const NodeAttribute *find(StringRef name) const override {
    return attributes.lookup(name).proto;
  }
  Type convertType(int64_t dataType);
  Value getIntegers(size_t index, std::optional<size_t> length);
  std::string describeInput(size_t index) const;

  Scope &scope;
  const NodeProto &proto;
  SmallVector<Value> inputs;
  Attributes attributes;
  SmallVector<std::string> refusals;
};

/// The given axes, or else the first `count`, counted from the front.
SmallVector<int64_t>
resolveAxes(GraphBuilder &b, const std::optional<SmallVector<int64_t>> &given,
            int64_t count, int64_t rank);

/// Runs `compute` on floats of at least 32 bits, and converts back to the type
/// of `input`. Integers go through `f64`.
Value computeAsFloat(GraphBuilder &b, Value input,
                     function_ref<Value(Value)> compute);

/// Runs `sample` on elements that `kernel` can take.
inline Value sampleWith(GraphBuilder &b, Value input, Kernel kernel,
                        function_ref<Value(Value)> sample) {
  return kernel == Kernel::Nearest ? sample(input)
                                   : interpolateAsFloat(b, input, sample);
}

/// One value for each output, or none if the node was not built.
using Results = Values;

/// An op without attributes that `Compose` builds from its one input.
template <Value (*Compose)(GraphBuilder &, Value)>
Results convertComposed(GraphBuilder &b, Node &node) {
  return node.takeInputs(1) ? Results{Compose(b, node.getInput(0))} : Results();
}

struct Converter {
  /// The first opset whose form of the op `convert` reads.
  int64_t since;
  Results (*convert)(GraphBuilder &b, Node &node);
  /// What some opset allows in each input. The others may hold anything, or
  /// must match an earlier one.
  SmallVector<Elements, 0> inputs = {};
};
using Converters = llvm::StringMap<Converter>;

void addActivationConverters(Converters &converters);
void addAttentionConverters(Converters &converters);
void addConstantConverters(Converters &converters);
void addControlFlowConverters(Converters &converters);
void addProductConverters(Converters &converters);
void addIndexConverters(Converters &converters);
void addMathConverters(Converters &converters);
void addNormConverters(Converters &converters);
void addQuantizeConverters(Converters &converters);
void addReductionConverters(Converters &converters);
void addResizeConverters(Converters &converters);
void addSamplingConverters(Converters &converters);
void addSelectionConverters(Converters &converters);
void addShapeConverters(Converters &converters);
void addSliceConverters(Converters &converters);
void addWindowConverters(Converters &converters);

} // namespace mlir::tx::onnx

#endif // TENSOR_OPT_LIB_IMPORT_ONNX_NODE_H
