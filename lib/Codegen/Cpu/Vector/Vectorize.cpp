// Decides whether and how wide to vectorize a loop.

#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Marks.h"
#include "Codegen/Cpu/Tasks/MergeLoops.h"
#include "VectorLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUVECTORIZEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMinLanes = 4;
/// The registers that one value may take, to overlap the latency of a total or
/// to pack a narrow result from whole vectors.
constexpr int64_t kRegistersPerValue = 4;
/// The ops of a body that is cheap to widen further, or to compile again.
constexpr int64_t kSmallBodyOps = 32;
/// What a math op counts as. Most become polynomials.
constexpr int64_t kFunctionOps = 24;

namespace {
/// What the whole body asks of its vector form.
struct Demands {
  /// Why there is none, if so.
  std::string obstacle;
  unsigned widestBits = 8;
  unsigned narrowestStoreBits = 64;
  /// An estimate of the instructions on vectors.
  int64_t ops = 0;
  bool hasInnerLoop = false;
  /// Whether an op becomes a long chain of steps in `f32`.
  bool hasPolynomial = false;
  /// Whether each access is to one element, or to the next.
  bool isContiguous = true;
  /// The buffers that are read through computed indices, and on which axis.
  llvm::SetVector<std::pair<Value, size_t>> gathered = {};
};
} // namespace

template <typename OpTy>
static bool isContiguous(OpTy access, const AccessAnalysis &accesses) {
  Step stride = accesses.getStride(access.getMemRefType(), access.getIndices());
  return stride == 0 || stride == 1;
}

static Demands getDemands(Block &body, const AccessAnalysis &accesses) {
  Demands demands;
  SmallVector<Operation *> ops;
  body.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation &op : llvm::make_pointee_range(ops)) {
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      if (!accesses.isUniform(loop.getInductionVar()))
        return {"an inner loop's bounds differ between lanes"};
      demands.hasInnerLoop = true;
      continue;
    }
    auto load = dyn_cast<memref::LoadOp>(op);
    auto store = dyn_cast<memref::StoreOp>(op);
    if (!store && llvm::all_of(op.getResults(), [&](Value result) {
          return accesses.getStep(result) && isMemoryEffectFree(&op);
        }))
      continue;
    Type type = store ? store.getValue().getType() : op.getResult(0).getType();
    bool widens =
        op.getNumResults() == 1 && op.hasTrait<OpTrait::Vectorizable>();
    if (!type.isIntOrIndexOrFloat() || !(load || store || widens) ||
        (store && !accesses.isStrided(store.getIndices())))
      return {(op.getName().getStringRef() + " has no vector form").str()};

    bool gathers = load && !accesses.isStrided(load.getIndices());
    if (gathers && !load.getMemRefType().getLayout().isIdentity())
      return {"it gathers from a strided buffer"};
    if (gathers)
      demands.gathered.insert(
          {load.getMemref(), getComputedAxis(load, accesses)});
    unsigned bits =
        type.isIndex() || gathers ? 32 : type.getIntOrFloatBitWidth();
    demands.widestBits = std::max(demands.widestBits, bits);
    if (store)
      demands.narrowestStoreBits = std::min(demands.narrowestStoreBits, bits);
    if ((load && !isContiguous(load, accesses)) ||
        (store && !isContiguous(store, accesses)))
      demands.isContiguous = false;
    demands.hasPolynomial |=
        type.isF32() &&
        isa<math::ErfOp, math::ExpOp, math::LogOp, math::TanhOp>(op);
    demands.ops += isa<math::MathDialect>(op.getDialect()) ? kFunctionOps : 1;
  }
  return demands;
}

/// Whether the vector loop may run: it needs a whole vector of iterations, and
/// to gather from buffers that hold one too, that 32 bits can index, and whose
/// dynamic rows hold a run of taps.
static Value emitGuard(ImplicitLocOpBuilder &b, scf::ParallelOp loop,
                       int64_t lanes,
                       ArrayRef<std::pair<Value, size_t>> gathered) {
  auto isAtMost = [&](Value lhs, Value rhs) {
    return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sle, lhs, rhs);
  };
  Value least = arith::ConstantIndexOp::create(b, lanes);
  Value most = arith::ConstantIndexOp::create(b, INT32_MAX);
  Value guard =
      isAtMost(least, b.createOrFold<arith::SubIOp>(loop.getUpperBound()[0],
                                                    loop.getLowerBound()[0]));
  for (auto [buffer, computed] : gathered) {
    Value size = arith::ConstantIndexOp::create(b, 1);
    for (int64_t axis : llvm::seq(cast<MemRefType>(buffer.getType()).getRank()))
      size = b.createOrFold<arith::MulIOp>(
          size, b.createOrFold<memref::DimOp>(buffer, axis));
    if (cast<MemRefType>(buffer.getType()).isDynamicDim(computed))
      guard = b.createOrFold<arith::AndIOp>(
          guard, isAtMost(arith::ConstantIndexOp::create(b, kMaxTaps),
                          b.createOrFold<memref::DimOp>(buffer, computed)));
    guard = b.createOrFold<arith::AndIOp>(guard, isAtMost(least, size));
    guard = b.createOrFold<arith::AndIOp>(guard, isAtMost(size, most));
  }
  return guard;
}

static int64_t chooseLanes(const Demands &demands, const VectorTarget &cpu,
                           std::optional<int64_t> trips) {
  int64_t natural = cpu.bits / std::min(demands.widestBits, 32U);
  int64_t lanes = natural;
  if (demands.isContiguous && demands.ops <= kSmallBodyOps &&
      (demands.hasInnerLoop ||
       demands.narrowestStoreBits < std::min(demands.widestBits, 32U)))
    lanes = kRegistersPerValue * cpu.bits / std::max(demands.widestBits, 32U);
  // Two chains side by side hide each other's latency.
  if (demands.isContiguous && demands.hasPolynomial)
    lanes = 2 * natural;
  lanes = std::max(lanes, natural);
  if (!trips)
    return lanes;
  // The last vector should not repeat much of the one before.
  while (lanes > *trips ||
         (lanes > natural && (lanes - *trips % lanes) % lanes > *trips / 4))
    lanes /= 2;
  return lanes;
}

/// Runs `loop` on vectors wherever `guard` holds, and keeps it for the rest.
static void emitVersion(scf::ParallelOp loop, const AccessAnalysis &accesses,
                        Value guard, int64_t lanes, const VectorTarget &cpu) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value begin = loop.getLowerBound()[0];
  Value end = loop.getUpperBound()[0];
  auto choice = scf::IfOp::create(b, guard, /*withElseRegion=*/true);
  loop->moveBefore(choice.elseYield());
  b.setInsertionPoint(choice.thenYield());
  Value step = arith::ConstantIndexOp::create(b, lanes);
  Value last = b.createOrFold<arith::SubIOp>(end, step);
  auto vectorLoop = scf::ForOp::create(b, begin, end, step);
  // The last vector overlaps the one before, which is cheaper than a mask.
  b.setInsertionPointToStart(vectorLoop.getBody());
  Value first = arith::MinSIOp::create(b, vectorLoop.getInductionVar(), last);
  VectorLoop(loop, accesses, vectorLoop, first, lanes, cpu).emit();
}

static void vectorize(scf::ParallelOp loop, const VectorTarget &cpu) {
  mergeInnerLoops(loop);
  AccessAnalysis accesses(*loop.getBody(), {Step(1)});
  Demands demands = getDemands(*loop.getBody(), accesses);
  if (!demands.obstacle.empty())
    return remarkMissed(loop, "tx-cpu-vectorize", demands.obstacle);

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  std::optional<int64_t> trips =
      getConstantIntValue(b.createOrFold<arith::SubIOp>(
          loop.getUpperBound()[0], loop.getLowerBound()[0]));
  if (trips && *trips < kMinLanes)
    return remarkMissed(loop, "tx-cpu-vectorize",
                        "it has only " + Twine(*trips) + " iterations");

  // What fails a guard tries a narrower vector. Each width is compiled anew.
  int64_t narrowEnough = demands.ops <= kSmallBodyOps ? kMinLanes : 8;
  for (int64_t lanes = chooseLanes(demands, cpu, trips);;
       lanes = std::max(lanes / 4, kMinLanes)) {
    b.setInsertionPoint(loop);
    Value guard = emitGuard(b, loop, lanes, demands.gathered.getArrayRef());
    emitVersion(loop, accesses, guard, lanes, cpu);
    if (lanes <= narrowEnough || matchPattern(guard, m_One()))
      break;
  }
}

namespace {
struct CpuVectorizePass : tx::impl::CpuVectorizePassBase<CpuVectorizePass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<VectorTarget> found = VectorTarget::get(
        {triple, cpu, features, vectorBits}, UnknownLoc::get(context));
    target = found.value_or(target);
    return found;
  }

  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    getOperation().walk([&](scf::ParallelOp loop) {
      if (loop->removeAttr(kIdempotentAttr) && loop.getNumLoops() == 1 &&
          loop.getNumResults() == 0 && isOneInteger(loop.getStep()[0]))
        loops.push_back(loop);
    });
    for (scf::ParallelOp loop : loops)
      vectorize(loop, target);
  }

  VectorTarget target;
};
} // namespace
