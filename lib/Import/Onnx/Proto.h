// The parts of onnx.proto that the importer reads. Strings point into the file.

#ifndef TENSOR_OPT_LIB_IMPORT_ONNX_PROTO_H
#define TENSOR_OPT_LIB_IMPORT_ONNX_PROTO_H

#include "tensor-opt/Import/Common/Inputs.h"
#include "tensor-opt/Reference/Tensor.h"

#include <map>
#include <optional>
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
  bool isExternal = false;
  std::map<StringRef, StringRef> externalData;
};

struct AttributeProto {
  enum Type : uint8_t {
    Float = 1,
    Int = 2,
    String = 3,
    Tensor = 4,
    Floats = 6,
    Ints = 7
  };

  StringRef name;
  int64_t type = 0;
  float f = 0;
  int64_t i = 0;
  StringRef s;
  TensorProto t;
  SmallVector<float> floats;
  SmallVector<int64_t> ints;
};

struct NodeProto {
  StringRef name;
  StringRef opType;
  StringRef domain;
  SmallVector<StringRef> inputs;
  SmallVector<StringRef> outputs;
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
  std::vector<TensorProto> sparseInitializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct ModelProto {
  std::optional<GraphProto> graph;
  /// The version of the default domain.
  std::optional<int64_t> opset;
};

inline bool isDefaultDomain(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

llvm::Expected<ModelProto> parseModel(StringRef bytes);

/// Nothing for a `TensorProto.DataType` that `tx` lacks.
std::optional<ElementType> convertDataType(int64_t dataType);
std::string getDataTypeName(int64_t dataType);

/// The data type must be one that `tx` has. External data is looked for in the
/// folder of `modelPath`.
llvm::Expected<Tensor> readTensor(const TensorProto &proto,
                                  StringRef modelPath);

} // namespace mlir::tx::onnx

#endif // TENSOR_OPT_LIB_IMPORT_ONNX_PROTO_H
