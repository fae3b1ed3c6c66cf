// Checked access to the attributes of a node of ONNX or TensorFlow.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_ATTRIBUTEREADER_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_ATTRIBUTEREADER_H

#include "GraphBuilder.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::tx {

/// What the attributes of both formats have in common. Each format derives from
/// it, to hold its tensors and graphs.
struct NodeAttribute {
  enum Kind : uint8_t {
    Empty,
    Int,
    Float,
    Bool,
    String,
    Type,
    Shape,
    Tensor,
    SparseTensor,
    Graph,
    Function,
    /// One that no converter reads.
    Other
  };

  /// A value that is not set counts as an empty list of any kind.
  bool holds(Kind wanted, bool wantsList = false) const {
    return kind == Empty ? wantsList : kind == wanted && isList == wantsList;
  }

  Kind kind = Empty;
  bool isList = false;
  /// A single value is held like a list of one. These are also for booleans and
  /// types, and for the names of functions.
  SmallVector<int64_t, 1> integers;
  SmallVector<float, 1> floats;
  SmallVector<StringRef, 1> strings;
};

/// Remembers which attributes a converter has read, so that its node can refuse
/// the others. A getter that fails returns a harmless value.
class AttributeReader {
public:
  virtual ~AttributeReader() = default;

  /// Reports a feature of this op that the importer lacks.
  virtual void refuse(const Twine &feature) = 0;

  bool hasAttr(StringRef name) const { return find(name); }
  /// For attributes that have no bearing on the results.
  void ignore(ArrayRef<StringRef> names) { taken.insert_range(names); }

  /// Without a fallback, an attribute is required.
  int64_t getInt(StringRef name, std::optional<int64_t> fallback = {});
  float getFloat(StringRef name, std::optional<float> fallback = {});
  StringRef getString(StringRef name);
  ArrayRef<int64_t> getInts(StringRef name, bool isRequired = true);
  ArrayRef<float> getFloats(StringRef name);
  std::optional<SmallVector<int64_t>> getOptionalInts(StringRef name);

  /// The first choice is the default, unless the attribute is required.
  template <typename T>
  T getChoice(StringRef name, ArrayRef<std::pair<StringRef, T>> choices,
              bool isRequired = false) {
    if (const NodeAttribute *attr =
            take(name, NodeAttribute::String, isRequired)) {
      for (auto [spelling, choice] : choices)
        if (isSpelled(attr->strings.back(), spelling))
          return choice;
      refuse(name + " " + quote(attr->strings.back()));
    }
    return choices.front().second;
  }

protected:
  explicit AttributeReader(GraphBuilder &b) : b(b) {}

  /// Null if the attribute is absent, and after an error.
  template <typename T = NodeAttribute>
  const T *take(StringRef name, NodeAttribute::Kind kind, bool isRequired,
                bool isList = false) {
    return static_cast<const T *>(takeChecked(name, kind, isRequired, isList));
  }
  bool isTaken(StringRef name) const { return taken.contains(name); }

  GraphBuilder &b;

private:
  virtual const NodeAttribute *find(StringRef name) const = 0;
  virtual bool isSpelled(StringRef given, StringRef choice) const {
    return given == choice;
  }
  const NodeAttribute *takeChecked(StringRef name, NodeAttribute::Kind kind,
                                   bool isRequired, bool isList);

  llvm::StringSet<> taken;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_ATTRIBUTEREADER_H
