// What a SPIR-V module shows to the runtime: its entry points, their parameters
// and the capabilities that they need.

#include "Lowering.h"
#include "Runtime/VulkanAbi.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace mlir;
using namespace mlir::tx;
using runtime::kVulkanPushedWords;
using runtime::kVulkanSharedBytes;

/// The address of the variable `name`, which is declared if it is new.
static Value getGlobalAddress(ImplicitLocOpBuilder &b, spirv::ModuleOp module,
                              StringRef name, Type pointerType) {
  auto global = module.lookupSymbol<spirv::GlobalVariableOp>(name);
  if (!global) {
    OpBuilder top = OpBuilder::atBlockBegin(module.getBody());
    global = spirv::GlobalVariableOp::create(top, module.getLoc(), pointerType,
                                             name, FlatSymbolRefAttr());
  }
  return spirv::AddressOfOp::create(b, global);
}

static Word loadPushedWord(ImplicitLocOpBuilder &b, spirv::ModuleOp module,
                           int64_t position) {
  Type words =
      spirv::ArrayType::get(b.getI64Type(), kVulkanPushedWords, /*stride=*/8);
  Type block = spirv::StructType::get(words, /*offsetInfo=*/0U);
  Value base = getGlobalAddress(
      b, module, "__parameters",
      spirv::PointerType::get(block, spirv::StorageClass::PushConstant));
  auto getIndex = [&](int64_t index) -> Value {
    return spirv::ConstantOp::create(b, b.getI32Type(),
                                     b.getI32IntegerAttr(index));
  };
  SmallVector<Value> indices = {getIndex(0), getIndex(position)};
  return {b, spirv::LoadOp::create(
                 b, spirv::AccessChainOp::create(b, base, indices))};
}

static Word loadParameter(ImplicitLocOpBuilder &b, spirv::ModuleOp module,
                          int64_t position, int64_t count) {
  int64_t last = kVulkanPushedWords - 1;
  if (count <= kVulkanPushedWords || position < last)
    return loadPushedWord(b, module, position);
  Value rest = bridge(b, loadPushedWord(b, module, last),
                      MemRefType::get(count - last, b.getI64Type()));
  Value index = arith::ConstantIndexOp::create(b, position - last);
  return {b, memref::LoadOp::create(b, rest, index)};
}

static LogicalResult checkSignature(gpu::GPUFuncOp kernel) {
  if (!kernel.getKnownBlockSize() || !kernel.getBody().hasOneBlock())
    return kernel.emitOpError("needs a known block size and one block");
  int64_t sharedBytes = 0;
  for (BlockArgument argument : kernel.getArguments()) {
    auto buffer = dyn_cast<MemRefType>(argument.getType());
    Type type = buffer ? getSpirvBufferType(buffer) : argument.getType();
    bool isShared =
        llvm::is_contained(kernel.getWorkgroupAttributions(), argument);
    bool isParameter =
        argument.getArgNumber() < kernel.getFunctionType().getNumInputs();
    if (!type || (isShared ? !isa<spirv::PointerType>(type)
                           : !isParameter || !type.isIntOrIndexOrFloat()))
      return kernel.emitOpError("argument ")
             << argument.getArgNumber() << " has type " << argument.getType()
             << ", but Vulkan takes scalars, flat buffers and workgroup memory "
                "of a static size";
    if (isShared)
      sharedBytes += buffer.getNumElements() *
                     getStoredType(buffer.getElementType()).getWidth() / 8;
  }
  if (sharedBytes > kVulkanSharedBytes)
    return kernel.emitOpError("takes ")
           << sharedBytes << " bytes of workgroup memory, but Vulkan has "
           << kVulkanSharedBytes;
  return success();
}

spirv::FuncOp tx::moveToSpirvFunction(gpu::GPUFuncOp kernel,
                                      spirv::ModuleOp module) {
  if (failed(checkSignature(kernel)))
    return {};
  auto b = ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), module.getBody());
  auto function =
      spirv::FuncOp::create(b, kernel.getName(), b.getFunctionType({}, {}));
  Block *entry = function.addEntryBlock();
  b.setInsertionPointToEnd(entry);

  int64_t count = kernel.getFunctionType().getNumInputs();
  for (BlockArgument argument : kernel.getArguments()) {
    if (argument.use_empty())
      continue;
    int64_t position = argument.getArgNumber();
    auto buffer = dyn_cast<MemRefType>(argument.getType());
    if (position < count) {
      Word word = loadParameter(b, module, position, count);
      // Mesa 22 asks whether an address follows from push constants alone, and
      // takes exponential time over a chain of shared values, such as an exact
      // division. An opaque word ends that search.
      argument.replaceAllUsesWith(
          buffer ? bridge(b, word, buffer)
                 : makeOpaque(word).as(argument.getType()));
      continue;
    }
    // Kernels never run in one block, so they can name the same variables.
    std::string name = llvm::formatv("__shared{0}_{1}x{2}", position - count,
                                     buffer.getNumElements(),
                                     getStoredType(buffer.getElementType()));
    Value base = getGlobalAddress(b, module, name, getSpirvBufferType(buffer));
    argument.replaceAllUsesWith(bridge(b, base, buffer));
  }

  Block &body = kernel.getBody().front();
  entry->getOperations().splice(entry->end(), body.getOperations(),
                                body.begin(), std::prev(body.end()));
  spirv::ReturnOp::create(b);
  return function;
}

/// The runtime drops those that its device lacks.
static constexpr std::pair<spirv::ExecutionMode, spirv::Capability>
    kFloatControls[] = {{spirv::ExecutionMode::DenormPreserve,
                         spirv::Capability::DenormPreserve},
                        {spirv::ExecutionMode::SignedZeroInfNanPreserve,
                         spirv::Capability::SignedZeroInfNanPreserve},
                        {spirv::ExecutionMode::RoundingModeRTE,
                         spirv::Capability::RoundingModeRTE}};

void tx::declareEntryPoint(spirv::FuncOp function, int32_t threads) {
  llvm::SetVector<Attribute> variables;
  std::set<int32_t> floatWidths;
  function.walk([&](Operation *op) {
    if (auto address = dyn_cast<spirv::AddressOfOp>(op))
      variables.insert(address.getVariableAttr());
    for (Type type : op->getResultTypes())
      if (isa<FloatType>(type))
        floatWidths.insert(type.getIntOrFloatBitWidth());
  });
  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  b.setInsertionPointAfter(function);
  spirv::EntryPointOp::create(b, spirv::ExecutionModel::GLCompute, function,
                              variables.getArrayRef());
  spirv::ExecutionModeOp::create(b, function, spirv::ExecutionMode::LocalSize,
                                 ArrayRef<int32_t>{threads, 1, 1});
  for (int32_t width : floatWidths)
    for (auto [mode, capability] : kFloatControls)
      spirv::ExecutionModeOp::create(b, function, mode, ArrayRef(width));
}

// Upstream's `--spirv-update-vce` overlooks narrow accesses through addresses.
spirv::VerCapExtAttr tx::deduceRequirements(spirv::ModuleOp module) {
  using spirv::Capability;
  std::set<Capability> needed = {Capability::Shader, Capability::Int64,
                                 Capability::PhysicalStorageBufferAddresses};
  auto needIf = [&](bool isUsed, Capability capability) {
    if (isUsed)
      needed.insert(capability);
  };
  module.walk([&](Operation *op) {
    for (Type type : op->getResultTypes()) {
      needIf(type.isInteger(8), Capability::Int8);
      needIf(type.isInteger(16), Capability::Int16);
      needIf(type.isF64(), Capability::Float64);
      if (isa<FloatType>(type))
        needed.insert(llvm::make_second_range(kFloatControls).begin(),
                      llvm::make_second_range(kFloatControls).end());
    }
    if (auto pointer = dyn_cast<spirv::ConvertUToPtrOp>(op)) {
      Type type = cast<spirv::PointerType>(pointer.getType()).getPointeeType();
      needIf(type.isInteger(8), Capability::StorageBuffer8BitAccess);
      needIf(type.isInteger(16), Capability::StorageBuffer16BitAccess);
    }
  });
  return spirv::VerCapExtAttr::get(
      spirv::Version::V_1_5, llvm::to_vector(needed), {}, module.getContext());
}
