// Tensors as resources of the builtin dialect, and back.

#include "Blobs.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/Support/Alignment.h"

#include <cstring>

using namespace mlir;
using namespace mlir::tx;

using BlobEntry = DialectResourceBlobManager::BlobEntry;

/// Up to here, being unique and readable in the IR is worth a hash and a copy.
constexpr int64_t kMaxDenseFloats = 1024;

/// The elements of `attr`, if it stores them as a `Tensor` does.
static ArrayRef<char> getPlainBytes(Attribute attr) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
    return resource.getData();
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attr);
  if (!dense || dense.getElementType().isInteger(1))
    return {};
  return dense.getRawData();
}

llvm::Expected<Tensor> tx::viewTensor(Attribute attr) {
  ArrayRef<char> bytes = getPlainBytes(attr);
  if (bytes.empty())
    return toTensor(attr);
  ShapedType type = cast<ElementsAttr>(attr).getShapedType();
  std::optional<ElementType> elementType =
      getElementType(type.getElementType());
  if (!elementType)
    return toTensor(attr);
  size_t width = getByteWidth(*elementType);
  uint64_t needed = width;
  for (int64_t size : type.getShape())
    needed = llvm::SaturatingMultiply<uint64_t>(needed, size);
  if (bytes.size() != needed ||
      !llvm::isAddrAligned(llvm::Align(width), bytes.data()))
    return toTensor(attr);
  return Tensor(*elementType, type.getShape(),
                {std::shared_ptr<void>(), const_cast<char *>(bytes.data())});
}

std::optional<Tensor> tx::viewConstant(Value value) {
  Attribute attr;
  if (!matchPattern(value, m_Constant(&attr)))
    return std::nullopt;
  return llvm::expectedToOptional(viewTensor(attr));
}

static bool isSplat(const Tensor &tensor) {
  size_t width = getByteWidth(tensor.getElementType());
  return std::memcmp(tensor.getData(), tensor.getData() + width,
                     tensor.getNumBytes() - width) == 0;
}

ElementsAttr tx::shareAsAttr(MLIRContext *context, const Tensor &tensor) {
  RankedTensorType type = getTensorType(context, tensor);
  int64_t limit = isa<FloatType>(type.getElementType()) ? kMaxDenseFloats
                                                        : kMaxFoldedElements;
  if (tensor.getNumElements() <= limit)
    return toElementsAttr(context, tensor);
  if (isSplat(tensor))
    return toElementsAttr(context, tensor.withShape({})).resizeSplat(type);

  ArrayRef<char> bytes(reinterpret_cast<const char *>(tensor.getData()),
                       tensor.getNumBytes());
  size_t width = getByteWidth(tensor.getElementType());
  AsmResourceBlob blob =
      tensor.ownsElements()
          ? AsmResourceBlob(
                bytes, width, [tensor](void *, size_t, size_t) {},
                /*dataIsMutable=*/false)
          : HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, width);
  // Upstream's search for an unused suffix would take quadratic time.
  std::string name = "weights" + std::to_string(countBlobs(context));
  return DenseResourceElementsAttr::get(type, name, std::move(blob));
}

static DialectResourceBlobManager &getBlobManager(MLIRContext *context) {
  return DenseResourceElementsHandle::getManagerInterface(context)
      .getBlobManager();
}

size_t tx::countBlobs(MLIRContext *context) {
  size_t count = 0;
  getBlobManager(context).getBlobMap(
      [&](const llvm::StringMap<BlobEntry> &blobs) { count = blobs.size(); });
  return count;
}

static void release(BlobEntry &entry) {
  entry.setBlob(UnmanagedAsmResourceBlob::allocateWithAlign({}, 1));
}

void tx::releaseBlob(Attribute attr) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
    release(*resource.getRawHandle().getResource());
}

void tx::releaseUnusedBlobs(Operation *root) {
  DenseSet<const BlobEntry *> used;
  AttrTypeWalker walker;
  walker.addWalk([&](DenseResourceElementsAttr resource) {
    used.insert(resource.getRawHandle().getResource());
  });
  root->walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });

  DialectResourceBlobManager &manager = getBlobManager(root->getContext());
  SmallVector<StringRef> unused;
  manager.getBlobMap([&](const llvm::StringMap<BlobEntry> &blobs) {
    for (const auto &entry : blobs)
      if (entry.second.getBlob() && !used.contains(&entry.second))
        unused.push_back(entry.first());
  });
  for (StringRef name : unused)
    release(*manager.lookup(name));
}
