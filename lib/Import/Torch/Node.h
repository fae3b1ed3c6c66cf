// A node as its converter sees it, and the table of converters.

#ifndef TENSOR_OPT_LIB_IMPORT_TORCH_NODE_H
#define TENSOR_OPT_LIB_IMPORT_TORCH_NODE_H

#include "Import/Common/Compositions.h"
#include "Import/Common/SmallTensors.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

namespace mlir::tx::torch {

/// One value for each result. A number is a tensor of rank 0.
using Results = SmallVector<Value, 1>;

/// What a graph has defined so far, by name.
struct Scope {
  llvm::StringMap<Results> values;
  /// The sizes that PyTorch's symbolic expressions stand for.
  llvm::StringMap<Size> symbols;
};

/// The tensor for a reference or a number, or null after an error.
Value resolve(GraphBuilder &b, const Scope &scope,
              const llvm::json::Value &argument);

/// The element type that IR spells as `name`, if any.
std::optional<ElementType> parseElementType(StringRef name);

/// An input or a result as PyTorch traced it.
struct Declaration {
  Type elementType;
  /// Integers, and the texts of symbolic sizes.
  ArrayRef<llvm::json::Value> shape;
};

/// Arguments go by the names in the op's schema. One that is None, or that the
/// overload lacks, is absent. A getter that fails returns a harmless value,
/// never a null tensor. An argument that is left unread is refused.
class Node {
public:
  Node(GraphBuilder &b, const Scope &scope, const llvm::json::Object &arguments,
       ArrayRef<Declaration> results, Value fallback)
      : b(b), scope(scope), arguments(arguments), results(results),
        fallback(fallback) {}

  size_t getNumResults() const { return results.size(); }
  /// Of the first result. The importer casts to it what a converter returns.
  Type getResultType() const;
  int64_t getResultRank() const;

  bool has(StringRef name) const;
  bool isList(StringRef name) const;
  /// Marks arguments as read that do not affect the values.
  void ignore(ArrayRef<StringRef> names);

  Value getTensor(StringRef name);
  /// ATen takes rank 0 for a vector where an op names an axis. The importer
  /// gives the result its rank back.
  Value getRanked(StringRef name);
  /// Whether each element is not 0.
  Value getBooleans(StringRef name);
  /// The argument in the result's type. As in ATen, a number that overflows an
  /// integer type is an error.
  Value getElements(StringRef name);
  /// With `allowNone`, an entry may be null.
  SmallVector<Value> getTensors(StringRef name, bool allowNone = false);

  /// The type that the result is computed in: its own, but `f32` for a 16-bit
  /// float and `i64` for a boolean.
  Type getComputeType() const;
  /// The argument as a value of the result's type, in the compute type.
  Value getOperand(StringRef name);
  /// The same, but one of rank 0 is not first rounded to a 16-bit float.
  Value getFactor(StringRef name);

  /// Without `otherwise`, an argument is required.
  Size getSize(StringRef name, std::optional<Size> otherwise = {});
  int64_t getInt(StringRef name, std::optional<int64_t> otherwise = {});
  /// A single integer counts as a list, and an absent list as empty.
  Shape getSizes(StringRef name);
  SmallVector<int64_t> getInts(StringRef name);
  /// An axis of `tensor`, counted from the front.
  int64_t getAxis(StringRef name, Value tensor);

  /// False if absent.
  bool getFlag(StringRef name);
  /// The argument's value, if it is a number that the graph spells out.
  std::optional<double> getLiteral(StringRef name);
  /// The same, but a number that is computed at run time is refused.
  double getConstant(StringRef name);
  /// Empty if absent.
  StringRef getString(StringRef name);
  Type getElementType(StringRef name);
  /// A subgraph, or null after an error.
  const llvm::json::Object *getGraph(StringRef name);

  /// The first choice is the default.
  template <typename T>
  T getChoice(StringRef name, ArrayRef<std::pair<StringRef, T>> choices) {
    StringRef given = getString(name);
    for (auto [spelling, choice] : choices)
      if (spelling == given)
        return choice;
    if (has(name))
      refuse(name + " " + quote(given));
    return choices.front().second;
  }

  /// Reports a feature of this op that the importer lacks.
  void refuse(const Twine &feature) { refusals.push_back(feature.str()); }
  ArrayRef<std::string> getRefusals() const { return refusals; }
  void refuseUnread();

private:
  const llvm::json::Value *take(StringRef name);
  ArrayRef<llvm::json::Value> takeList(StringRef name);
  Value failOn(StringRef name, StringRef expected);
  Size toSize(StringRef name, const llvm::json::Value &argument);

  GraphBuilder &b;
  const Scope &scope;
  const llvm::json::Object &arguments;
  ArrayRef<Declaration> results;
  Value fallback;
  llvm::StringSet<> taken;
  SmallVector<std::string> refusals;
};

/// The size of an axis that is counted from the front, or 0 after an error.
Size getDim(GraphBuilder &b, Value tensor, int64_t axis);
/// Fails unless `tensor` has one of `ranks`. Says whether all is well so far.
bool requireRank(GraphBuilder &b, Value tensor, StringRef what,
                 ArrayRef<int64_t> ranks);
/// The positions of the nonzero elements, as a vector for each axis.
Results getNonzeroColumns(GraphBuilder &b, Value input);

using Converter = Results (*)(GraphBuilder &b, Node &node);

struct Converters : llvm::StringMap<Converter> {
  void add(ArrayRef<StringRef> names, Converter converter) {
    for (StringRef name : names)
      try_emplace(name, converter);
  }
};

void addConstantConverters(Converters &converters);
void addShapeConverters(Converters &converters);
void addSliceConverters(Converters &converters);
void addIndexConverters(Converters &converters);
void addMathConverters(Converters &converters);
void addReductionConverters(Converters &converters);
void addSelectionConverters(Converters &converters);
void addSamplingConverters(Converters &converters);
void addProductConverters(Converters &converters);
void addAttentionConverters(Converters &converters);
void addWindowConverters(Converters &converters);
void addNormConverters(Converters &converters);
void addCheckConverters(Converters &converters);

} // namespace mlir::tx::torch

#endif // TENSOR_OPT_LIB_IMPORT_TORCH_NODE_H
