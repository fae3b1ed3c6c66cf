// The parts of onnx.proto that the importer reads. Strings point into the file.

#ifndef TENSOR_OPT_LIB_IMPORT_ONNX_PROTO_H
#define TENSOR_OPT_LIB_IMPORT_ONNX_PROTO_H

#include "Import/Common/AttributeReader.h"
#include "Import/Common/Inputs.h"

#include "tensor-opt/Reference/Tensor.h"

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

namespace mlir::tx::onnx {

struct TensorProto {
  StringRef name;
  int64_t dataType = 0;
  SmallVector<int64_t> dims;
  std::optional<StringRef> rawData;
  std::vector<float> floatData;
  std::vector<double> doubleData;
  std::vector<int64_t> int32Data;
  std::vector<int64_t> int64Data;
  std::vector<int64_t> uint64Data;
  bool isSegment = false;
  bool isExternal = false;
  std::map<StringRef, StringRef> externalData;
};

struct SparseTensorProto {
  TensorProto values;
  TensorProto indices;
  SmallVector<int64_t> dims;
};

struct GraphProto;

struct AttributeProto : NodeAttribute {
  StringRef name;
  /// In a function's body, the function's attribute that gives the value.
  StringRef reference;
  TensorProto t;
  SparseTensorProto sparse;
  std::unique_ptr<GraphProto> g;
};

/// What a node calls. The default domain is always spelled as the empty one.
struct OpName {
  StringRef domain;
  StringRef type;
  StringRef overload;

  bool operator<(const OpName &other) const {
    return std::tie(domain, type, overload) <
           std::tie(other.domain, other.type, other.overload);
  }
};

struct NodeProto {
  StringRef name;
  OpName op;
  std::vector<StringRef> inputs;
  std::vector<StringRef> outputs;
  std::vector<AttributeProto> attributes;
};

struct ValueInfoProto {
  StringRef name;
  /// Names the kind of a value that is no dense tensor.
  StringRef otherKind;
  int64_t dataType = 0;
  std::optional<SmallVector<DeclaredSize>> shape;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<SparseTensorProto> sparseInitializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct FunctionProto {
  GraphProto body;
  SmallVector<StringRef> attributes;
  /// Further attributes, with their default values.
  std::vector<AttributeProto> defaults;
  std::optional<int64_t> opset;
};

struct ModelProto {
  std::optional<GraphProto> graph;
  std::map<OpName, FunctionProto> functions;
  /// The version of the default domain.
  std::optional<int64_t> opset;
};

llvm::Expected<ModelProto> parseModel(StringRef bytes);

/// Nothing for a `TensorProto.DataType` that `tx` lacks.
std::optional<ElementType> convertDataType(int64_t dataType);
std::string getDataTypeName(int64_t dataType);

/// A constant, or null after an error. The data type must be one that `tx` has.
/// External data is looked for in the folder of `modelPath`.
Value importTensor(GraphBuilder &b, const TensorProto &proto,
                   StringRef modelPath);
/// The same for the dense form of a sparse tensor.
Value importTensor(GraphBuilder &b, const SparseTensorProto &proto,
                   StringRef modelPath);

} // namespace mlir::tx::onnx

#endif // TENSOR_OPT_LIB_IMPORT_ONNX_PROTO_H
