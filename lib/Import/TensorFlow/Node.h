// A node as its converter sees it, and the table of converters.

#ifndef TENSOR_OPT_LIB_IMPORT_TENSORFLOW_NODE_H
#define TENSOR_OPT_LIB_IMPORT_TENSORFLOW_NODE_H

#include "Import/Common/Compositions.h"
#include "Import/Common/SmallTensors.h"
#include "Scope.h"

namespace mlir::tx::tf {

inline constexpr StringLiteral kUnfrozenVariable =
    "variables and other resources (freeze the graph with "
    "convert_variables_to_constants_v2)";

/// Nothing is built after a refusal, but the search for others goes on.
void refuseAndFail(GraphBuilder &b, const Twine &feature, const Twine &user);

/// A converter first reads every attribute but the types of its inputs, then
/// calls `takeInputs`, and builds only if that succeeds. So what is unsupported
/// is found even in a node that depends on an unsupported one.
class Node final : public AttributeReader {
public:
  Node(GraphBuilder &b, Scope &scope, const NodeDef &def,
       ArrayRef<Value> inputs)
      : AttributeReader(b), scope(scope), def(def), inputs(inputs) {}

  /// A number of outputs, which is at least `least`.
  int64_t getOutputCount(StringRef name, int64_t least);
  bool getFlag(StringRef name, bool fallback = false);
  PartialShape getShape(StringRef name);
  bool hasType(StringRef name, int64_t dataType) const;
  /// These three are null after an error.
  const TensorProto *getTensor(StringRef name);
  Type getType(StringRef name, std::optional<ElementType> fallback = {});
  const FunctionDef *getFunction(StringRef name);
  SmallVector<const FunctionDef *> getFunctions(StringRef name);

  /// Whether `data_format` puts the channels last.
  bool hasChannelsLast();

  void refuse(const Twine &feature) override;

  /// Checks that no attribute is left unread, and that there are `count`
  /// inputs, all tensors but for the first `numLists`. Says whether the node
  /// can be built.
  bool takeInputs(size_t count, size_t numLists = 0);
  bool takeAtLeast(size_t count);
  /// The same for an op that passes on whatever it gets, after `numTensors`.
  bool takeAnything(size_t numTensors = 0);

  ArrayRef<Value> getInputs() const { return inputs; }
  Value getInput(size_t index) const { return inputs[index]; }
  /// The input, or null after an error, which another rank is.
  Value getInput(size_t index, int64_t rank);
  std::string getText(size_t index) const;

  /// The entries of a vector of integers. Without a `length` it decides a rank.
  /// After an error, which the caller must check for, there are none.
  Shape getSizes(size_t index, std::optional<size_t> length = {});
  /// The two columns of a `rows x 2` matrix of integers that are not negative.
  std::pair<Shape, Shape> getMargins(size_t index, size_t rows);
  Size getSize(size_t index);
  /// These two demand constants.
  SmallVector<int64_t> getAxes(size_t index);
  int64_t getAxis(size_t index);

  /// Imports a function whose arguments stand for the last inputs.
  Values call(const FunctionDef &function, ArrayRef<Value> arguments);

private:
  const NodeAttribute *find(StringRef name) const override;
  /// Some of TensorFlow's kernels ignore the case.
  bool isSpelled(StringRef given, StringRef choice) const override {
    return given.equals_insensitive(choice);
  }
  void checkAttrs();
  void checkKinds(size_t numLists, size_t count);
  std::string describeInput(size_t index) const;
  Value getIntegers(size_t index, int64_t maxRank);

  Scope &scope;
  const NodeDef &def;
  ArrayRef<Value> inputs;
};

struct Converter {
  /// Gives one value for each output, or none if the node was not built.
  Values (*convert)(GraphBuilder &b, Node &node);
  /// The names of the op's outputs, if it declares several.
  SmallVector<StringRef, 0> outputs = {};
};
using Converters = llvm::StringMap<Converter>;

void addConstantConverters(Converters &converters);
void addShapeConverters(Converters &converters);
void addSliceConverters(Converters &converters);
void addIndexConverters(Converters &converters);
void addMathConverters(Converters &converters);
void addReductionConverters(Converters &converters);
void addSamplingConverters(Converters &converters);
void addColorConverters(Converters &converters);
void addGroupConverters(Converters &converters);
void addProductConverters(Converters &converters);
void addWindowConverters(Converters &converters);
void addNormConverters(Converters &converters);
void addProjectiveConverters(Converters &converters);
void addSelectionConverters(Converters &converters);
void addNmsConverters(Converters &converters);
void addControlFlowConverters(Converters &converters);
void addListConverters(Converters &converters);

} // namespace mlir::tx::tf

#endif // TENSOR_OPT_LIB_IMPORT_TENSORFLOW_NODE_H
