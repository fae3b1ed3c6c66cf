// The ops that assert something and have no result.

#include "Import/Common/Reductions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

/// What export assumed of the inputs, with a `{}` for each value.
static Results convertRequire(GraphBuilder &b, Node &node) {
  Value holds = reshape(b, node.getBooleans("self"), {});
  StringRef message = node.getString("message");
  Shape values = node.getSizes("values");
  if (message.count("{}") != values.size())
    b.fail("the message does not match the values");
  if (!b.hasFailed())
    b.require(getCondition(b, holds), escape(message), values);
  return {};
}

static Results convertAssert(GraphBuilder &b, Node &node) {
  StringRef message = node.getString("assert_msg");
  Value holds = node.getBooleans("self");
  assertAll(b, holds, message.empty() ? "assertion failed" : message);
  return {};
}

template <bool IsSize>
static Results convertConstrainRange(GraphBuilder &b, Node &node) {
  Size size = node.getSize("size");
  if (IsSize || node.has("min")) {
    Size least = node.getSize("min", 0);
    b.require(size >= least, "{} is less than {}", {size, least});
  }
  if (node.has("max")) {
    Size most = node.getSize("max");
    b.require(size <= most, "{} is greater than {}", {size, most});
  }
  return {};
}

/// It holds by construction: the types are static, and there are no strides.
static Results convertAssertMetadata(GraphBuilder &b, Node &node) {
  node.ignore({"a", "size", "stride"});
  return {};
}

void torch::addCheckConverters(Converters &converters) {
  converters.add({"aten._assert_async", "aten._assert_scalar"}, convertAssert);
  converters["aten._assert_tensor_metadata"] = convertAssertMetadata;
  converters["aten.sym_constrain_range"] = convertConstrainRange<false>;
  converters["aten.sym_constrain_range_for_size"] = convertConstrainRange<true>;
  converters["require"] = convertRequire;
}
