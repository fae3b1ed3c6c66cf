// A result is computed in the caller's buffer if there is one, and else in an
// allocation that the caller then owns.

#include "EntryResults.h"

#include "Codegen/Common/Bytes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tx;

/// The op that needs the memory, if the conversion has left its name in the
/// location of `op`, and else the location alone.
static std::string describeBuffer(Operation *op) {
  std::string text = describeOp(op);
  StringRef place = text;
  if (place.consume_front(op->getName().getStringRef()))
    return ("a buffer" + place).str();
  return text;
}

/// An output can stand in for an allocation that runs once, and that always
/// becomes that result.
EntryResults::EntryResults(ImplicitLocOpBuilder &b, RuntimeCalls &runtime,
                           func::FuncOp function, ElementsFn getElements)
    : b(b), runtime(runtime), function(function),
      getElements(std::move(getElements)) {
  auto returns = function.getOps<func::ReturnOp>();
  if (!llvm::hasSingleElement(returns))
    return;
  for (auto [k, result] : llvm::enumerate((*returns.begin()).getOperands())) {
    auto type = dyn_cast<MemRefType>(result.getType());
    if (!type)
      continue;
    auto alloc = memref::skipViewLikeOps(cast<MemrefValue>(result))
                     .getDefiningOp<memref::AllocOp>();
    if (alloc && !alloc->getBlock()->isReachable(alloc->getBlock()))
      results[alloc] = {k, type};
  }
}

EntryResults::Output EntryResults::readOutput(size_t k, MemRefType type) {
  Value outputs = function.getArgument(2);
  Output output;
  output.dataAddress = runtime.getWord(outputs, 2 * k);
  output.data = runtime.loadPointer(outputs, 2 * k);
  output.sizesAddress = runtime.loadPointer(outputs, 2 * k + 1);
  Value bytes = arith::ConstantIndexOp::create(b, getElementBytes(type));
  for (int64_t axis : llvm::seq(type.getRank())) {
    output.sizes.push_back(runtime.loadIndex(output.sizesAddress, axis));
    bytes = arith::MulIOp::create(b, bytes, output.sizes.back());
  }
  output.bytes = runtime.toLlvm(bytes);
  return output;
}

Value EntryResults::allocate(memref::AllocOp alloc) {
  MemRefType type = alloc.getType();
  SmallVector<Value> sizes = getAllSizes(b, type, alloc.getDynamicSizes());
  Value bytes = countBytes(b, type, sizes);
  auto allocateData = [&] {
    return runtime.allocate(bytes, describeBuffer(alloc));
  };
  auto result = results.find(alloc);
  if (result == results.end())
    return runtime.makeBuffer(type, allocateData(), sizes);

  // The result's shape may not be known yet, so it is checked at the end.
  Output output = readOutput(result->second.first, result->second.second);
  Value fits =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, output.bytes, bytes);
  Value isUsable =
      arith::AndIOp::create(b, fits, runtime.isNotNull(output.data));
  Value data =
      runtime.branch(isUsable, [&] { return output.data; }, allocateData);
  return runtime.makeBuffer(type, data, sizes);
}

void EntryResults::fillOutput(size_t k, const Output &output, Value data,
                              ValueRange sizes) {
  Value agrees = arith::ConstantIntOp::create(b, 1, 1);
  for (auto [given, size] : llvm::zip_equal(output.sizes, sizes))
    agrees = arith::AndIOp::create(
        b, agrees,
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, given, size));
  std::string shape =
      llvm::join(SmallVector<StringRef>(sizes.size(), "{}"), ", ");
  SmallVector<Value> values = output.sizes;
  llvm::append_range(values, sizes);
  runtime.failUnless(agrees, ("output " + Twine(k)).str(),
                     "its shape is [" + shape + "], but the result's is [" +
                         shape + "]",
                     values);

  runtime.branch(
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, data, output.data),
      [] { return Value(); },
      [&] {
        Value source = getElements(data, /*writes=*/false);
        Value target = getElements(output.data, /*writes=*/true);
        LLVM::MemcpyOp::create(b, target, source, output.bytes,
                               /*isVolatile=*/false);
        runtime.release(data);
        return Value();
      });
}

void EntryResults::handOver(size_t k, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Value data = runtime.getData(buffer);
  SmallVector<Value> sizes;
  for (int64_t axis : llvm::seq(type.getRank()))
    sizes.push_back(b.createOrFold<memref::DimOp>(buffer, axis));
  Output output = readOutput(k, type);
  runtime.branch(
      runtime.isNotNull(output.data),
      [&] {
        fillOutput(k, output, data, sizes);
        return Value();
      },
      [&] {
        LLVM::StoreOp::create(b, data, output.dataAddress);
        for (auto [axis, size] : llvm::enumerate(sizes)) {
          Value word = runtime.getWord(output.sizesAddress, axis);
          LLVM::StoreOp::create(b, runtime.toLlvm(size), word);
        }
        return Value();
      });
}

void EntryResults::handOver(func::ReturnOp op) {
  for (auto [k, result] : llvm::enumerate(op.getOperands())) {
    Value buffer = result;
    if (!isa<MemRefType>(result.getType())) {
      auto type = MemRefType::get({}, result.getType());
      Value data =
          runtime.allocate(countBytes(b, type, {}), describeBuffer(op));
      buffer = runtime.makeBuffer(type, data, {});
      memref::StoreOp::create(
          b, result,
          runtime.makeBuffer(type, getElements(data, /*writes=*/true), {}));
    }
    handOver(k, buffer);
  }
  func::ReturnOp::create(b, arith::ConstantIntOp::create(b, 0, 32).getResult());
}
