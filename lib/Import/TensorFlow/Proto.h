// The parts of a GraphDef that the importer reads. Strings point into the file.

#ifndef TENSOR_OPT_LIB_IMPORT_TENSORFLOW_PROTO_H
#define TENSOR_OPT_LIB_IMPORT_TENSORFLOW_PROTO_H

#include "Import/Common/AttributeReader.h"
#include "tensor-opt/Reference/Tensor.h"

#include <map>
#include <optional>
#include <vector>

namespace mlir::tx::tf {

/// The values of `DataType` that are no numbers, but have a meaning here.
inline constexpr int64_t kString = 7;
inline constexpr int64_t kResource = 20;
inline constexpr int64_t kVariant = 21;

/// Absent if the rank is unknown. An unknown size is `ShapedType::kDynamic`.
using PartialShape = std::optional<SmallVector<int64_t>>;

struct TensorProto {
  int64_t dataType = 0;
  PartialShape shape = SmallVector<int64_t>();
  StringRef content;
  std::vector<float> floats;
  std::vector<double> doubles;
  /// The bits of 16-bit floats.
  std::vector<int64_t> halves;
  /// For the integer types that have no field of their own.
  std::vector<int64_t> integers;
  std::vector<int64_t> int64s;
  std::vector<int64_t> uint32s;
  std::vector<int64_t> uint64s;
  std::vector<int64_t> booleans;
  std::vector<StringRef> strings;
};

struct AttrValue : NodeAttribute {
  std::vector<PartialShape> shapes;
  std::vector<TensorProto> tensors;
};

struct NodeDef {
  /// Null if there is none of that kind.
  const AttrValue *findAttr(StringRef name, AttrValue::Kind kind,
                            bool isList = false) const;

  StringRef name;
  StringRef op;
  SmallVector<StringRef> inputs;
  /// The nodes that must run first.
  SmallVector<StringRef, 1> controlInputs;
  std::map<StringRef, AttrValue> attrs;
};

struct FunctionDef {
  StringRef name;
  SmallVector<StringRef> arguments;
  std::vector<NodeDef> nodes;
  /// The edge that gives each result.
  SmallVector<StringRef> results;
  SmallVector<StringRef> resultNames;
  /// The nodes that must run even if no result needs them.
  SmallVector<StringRef> controlResults;
};

struct GraphDef {
  std::vector<NodeDef> nodes;
  std::map<StringRef, FunctionDef> functions;
  /// The version of the format. It is 0 if a tool has dropped it.
  int64_t producer = 0;
};

llvm::Expected<GraphDef> parseGraph(StringRef bytes);

/// Nothing for a `DataType` that `tx` lacks.
std::optional<ElementType> convertDataType(int64_t dataType);
std::string getDataTypeName(int64_t dataType);

/// The data type must be one that `tx` has. A tensor that lists one value for
/// all its elements comes back with rank 0. One that leaves out very many comes
/// back as its list, whose last element stands for those.
llvm::Expected<Tensor> readTensor(const TensorProto &proto);

} // namespace mlir::tx::tf

#endif // TENSOR_OPT_LIB_IMPORT_TENSORFLOW_PROTO_H
