// Finds the epilogue of a product, and emits it for a block of sums.

#include "Epilogue.h"

#include "Codegen/Common/Access.h"
#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Marks.h"
#include "Codegen/Cpu/Tasks/RowGroup.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMinColumns = 4;

using Polynomials = SmallVector<SizeExpr, 4>;

static Polynomials getPolynomials(ValueRange values) {
  return llvm::map_to_vector<4>(
      values, [](Value value) { return SizeExpr::get(value); });
}

static SizeExpr linearize(ArrayRef<SizeExpr> indices,
                          ArrayRef<SizeExpr> sizes) {
  SizeExpr flat;
  for (auto [index, size] : llvm::zip_equal(indices, sizes))
    if (size != 1)
      flat = flat * size + index;
  return flat;
}

static SizeExpr countElements(ArrayRef<SizeExpr> sizes) {
  return llvm::product_of(sizes, SizeExpr(1));
}

/// Whether the `n`th iteration of `kernel` loads the `n`th element of `result`,
/// for all of them, and their rows are equally long.
static bool readsInOrder(linalg::GenericOp kernel, memref::LoadOp load,
                         Value result) {
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  auto getSizes = [&](Value buffer) {
    return getPolynomials(getBufferSizes(b, buffer));
  };
  Polynomials loops = getSizes(kernel.getOutputs().front());
  Polynomials whole = getSizes(result);
  if (loops.size() < 2 || loops.back() != whole.back() ||
      countElements(loops) != countElements(whole))
    return false;
  // An index that the body lacks is given a value that no load's can have.
  Polynomials own(loops.size(), -1);
  for (auto index : kernel.getBody()->getOps<linalg::IndexOp>())
    own[index.getDim()] = SizeExpr::get(index.getResult());
  return linearize(own, loops) == linearize(getPolynomials(load.getIndices()),
                                            getSizes(load.getMemref()));
}

/// Whether the kernel needs no better schedule than vectors along short rows.
static bool isElementwise(linalg::GenericOp kernel) {
  size_t loops = kernel.getNumLoops();
  AccessAnalysis accesses(*kernel.getBody(), getDirection(loops, loops - 1));
  return llvm::all_of(*kernel.getBody(), [&](Operation &op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    Step stride =
        load ? accesses.getStride(load.getMemRefType(), load.getIndices()) : 0;
    return op.getNumRegions() == 0 && (stride == 0 || stride == 1);
  });
}

static bool isDenseView(Operation *op) {
  if (!isa<memref::CastOp, memref::ReinterpretCastOp>(op))
    return false;
  auto type = dyn_cast<MemRefType>(op->getResult(0).getType());
  return type && type.getLayout().isIdentity();
}

std::optional<Epilogue> Epilogue::find(linalg::GenericOp product) {
  auto decline = [&](StringRef reason) {
    remarkMissed(product, "tx-cpu-tile-products", "no epilogue: " + reason);
    return std::nullopt;
  };
  Value result = product.getOutputs().front();
  Epilogue found;
  found.buffers = {result};
  SmallVector<memref::LoadOp> loads;
  for (size_t next = 0; next < found.buffers.size(); ++next) {
    for (Operation *user : found.buffers[next].getUsers()) {
      if (isDenseView(user))
        found.buffers.push_back(user->getResult(0));
      else if (auto load = dyn_cast<memref::LoadOp>(user))
        loads.push_back(load);
      else if (user != product)
        return decline("the result is needed in memory");
    }
  }
  if (loads.empty() || !result.getDefiningOp<memref::AllocOp>())
    return decline("the result is needed in memory");

  Operation *reader = loads.front()->getParentOp();
  found.kernel = dyn_cast<linalg::GenericOp>(reader);
  if (!isKernel(reader) || reader->getBlock() != product->getBlock() ||
      llvm::any_of(loads, [&](Operation *load) {
        return load->getParentOp() != reader;
      }))
    return decline("the result is not read by one kernel alone");
  if (!llvm::all_of(loads,
                    [&](memref::LoadOp load) {
                      return readsInOrder(found.kernel, load, result);
                    }) ||
      !isElementwise(found.kernel))
    return decline("the kernel that reads the result is not elementwise");
  int64_t columns = getLoopSizes(found.kernel).back();
  if (ShapedType::isStatic(columns) && columns < kMinColumns)
    return decline("its rows would not fill a vector");
  if (!canSink(product))
    return decline("an operand may change before the result is read");
  return found;
}

Epilogue Epilogue::createCopy(linalg::GenericOp product) {
  ImplicitLocOpBuilder b(product.getLoc(), product);
  OpOperand &result = product.getOutputsMutable()[0];
  Value place = result.get();
  result.set(
      memref::AllocOp::create(b, getAsOpFoldResult(getBufferSizes(b, place)),
                              getElementTypeOrSelf(place)));
  b.setInsertionPointAfter(product);
  Epilogue copy;
  copy.kernel = createCopyKernel(b, b.getLoc(), result.get(), place);
  copy.buffers = {result.get()};
  return copy;
}

void Epilogue::emitRow(IndexEmitter &e, Shape position, Size row,
                       const SumBlock &block) {
  ImplicitLocOpBuilder &b = e.b;
  SmallVector<Value> indices =
      llvm::map_to_vector(position, [&](Size index) { return e.get(index); });
  Value sumRow = e.get(row);
  Value zero = e.get(Size(0));
  Value one = e.get(Size(1));
  auto loop = scf::ParallelOp::create(b, zero, e.get(block.columns), one);
  loop->setAttr(kIdempotentAttr, b.getUnitAttr());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  Value column = loop.getInductionVars().front();
  indices.push_back(e.get(block.firstColumn + e.getSize(column)));

  emitIteration(b, b.getLoc(), kernel, indices, [&](Operation *op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    if (!load || !llvm::is_contained(buffers, load.getMemref()))
      return;
    load.getMemrefMutable().set(block.sums);
    load.getIndicesMutable().assign({sumRow, column});
  });
}

void Epilogue::emit(IndexEmitter &e, ArrayRef<Size> shape,
                    const SumBlock &block) {
  e.forEachRun(shape.drop_back(), block.firstRow, block.endRow,
               [&](const IndexEmitter::Run &run) {
                 e.forRange(0, run.length, 1, [&](Size step) {
                   Shape position = run.position;
                   position[run.axis] = position[run.axis] + step;
                   emitRow(e, position, run.passed + step, block);
                 });
               });
}

void Epilogue::erase() {
  kernel.erase();
  for (Value buffer : llvm::reverse(buffers))
    if (buffer.use_empty())
      buffer.getDefiningOp()->erase();
}
