// Measures a program as it would be with its functions inlined.

#include "Limits/Checks.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "tensor-opt/Support/Limits.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
class ProgramMeter {
public:
  struct Extent {
    int64_t ops = 0;
    /// The most regions and calls around one of the ops.
    int64_t nesting = 0;
  };

  /// Of what `op` holds or calls. `outside` regions and calls are around it.
  FailureOr<Extent> measure(Operation *op, int64_t outside);

private:
  FailureOr<Extent> measureRegions(Operation *op, int64_t inside);
  FailureOr<Extent> measureFunction(Operation *function, int64_t inside);

  SymbolTableCollection symbols;
  DenseMap<Operation *, Extent> functions;
  int64_t writtenOps = 0;
};
} // namespace

/// Without the op's text, which may be what is too large.
static InFlightDiagnostic refuse(Operation *op) {
  return emitError(op->getLoc()) << "'" << op->getName() << "' op ";
}

static LogicalResult checkTypes(Operation *op, TypeRange types) {
  for (Type type : types) {
    auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped || !shaped.hasRank())
      continue;
    if (shaped.getRank() > kMaxRank)
      return refuse(op) << "has a value whose rank " << shaped.getRank()
                        << " exceeds the limit of " << kMaxRank;
    uint64_t count = 1;
    for (int64_t size : shaped.getShape())
      if (ShapedType::isStatic(size))
        count = llvm::SaturatingMultiply<uint64_t>(count, size);
    if (count > kMaxSize)
      return refuse(op) << "has a value whose sizes multiply to more than "
                           "2^59: "
                        << type;
  }
  return success();
}

FailureOr<ProgramMeter::Extent> ProgramMeter::measureRegions(Operation *op,
                                                             int64_t inside) {
  Extent total;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      if (failed(checkTypes(op, block.getArgumentTypes())))
        return failure();
      for (Operation &inner : block) {
        FailureOr<Extent> extent = measure(&inner, inside);
        if (failed(extent))
          return failure();
        total.ops += 1 + extent->ops;
        total.nesting = std::max(total.nesting, extent->nesting);
      }
    }
  }
  if (int64_t ops = std::max(total.ops, writtenOps); ops > kMaxOps)
    return refuse(op) << "has " << ops
                      << " ops with its calls inlined, but the limit is "
                      << kMaxOps;
  return total;
}

/// A recursive call adds nothing, since it is not inlined.
FailureOr<ProgramMeter::Extent>
ProgramMeter::measureFunction(Operation *function, int64_t inside) {
  if (auto [found, isNew] = functions.try_emplace(function); !isNew)
    return found->second;
  FailureOr<Extent> extent = measureRegions(function, inside);
  if (succeeded(extent))
    functions[function] = *extent;
  return extent;
}

FailureOr<ProgramMeter::Extent> ProgramMeter::measure(Operation *op,
                                                      int64_t outside) {
  ++writtenOps;
  if (failed(checkTypes(op, op->getResultTypes())))
    return failure();
  // A function counts where it is called.
  if (isa<CallableOpInterface>(op))
    return failed(measureFunction(op, outside)) ? FailureOr<Extent>()
                                                : Extent();
  if (!op->getParentOp())
    return measureRegions(op, outside);

  auto call = dyn_cast<CallOpInterface>(op);
  Operation *callee = call ? call.resolveCallableInTable(&symbols) : nullptr;
  if (!callee && op->getNumRegions() == 0)
    return Extent();
  FailureOr<Extent> extent = Extent();
  if (outside < kMaxNesting)
    extent = callee ? measureFunction(callee, outside + 1)
                    : measureRegions(op, outside + 1);
  if (succeeded(extent) && outside + ++extent->nesting > kMaxNesting)
    return refuse(op) << "makes regions and calls nest more than "
                      << kMaxNesting << " deep";
  return extent;
}

LogicalResult tx::checkProgramLimits(Operation *root) {
  return ProgramMeter().measure(root, 0);
}

LogicalResult tx::checkUnloweredProgramLimits(Operation *root) {
  WalkResult search = root->walk([](Operation *op) {
    return op->getName().getDialectNamespace() == "tx" ? WalkResult::interrupt()
                                                       : WalkResult::advance();
  });
  return search.wasInterrupted() ? checkProgramLimits(root) : success();
}
