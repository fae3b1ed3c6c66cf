// Frees buffers as early as possible, so that the next kernel gets memory that
// is still in the cache. Upstream's deallocation waits for the end of a block.
//
// Each allocation has one holder: at first its own result. A region only
// borrows what enters it. What leaves a region of an `scf` op takes along a
// flag, which says whether the value that receives it is now the holder.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/ADT/SetOperations.h"

namespace mlir::tx {
#define GEN_PASS_DEF_FREEBUFFERSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;

namespace {
using ValueSet = BufferViewFlowAnalysis::ValueSetT;

struct Holder {
  Value buffer;
  /// Whether it holds an allocation. Null for always.
  Value flag;
};

/// Buffers that one op gives or one block takes, and that so may be the same.
using Group = SmallVector<Holder, 1>;
} // namespace

static bool isBuffer(Type type) { return isa<MemRefType>(type); }

static bool passesFlags(Operation *op) {
  return isa<scf::ForOp, scf::IfOp, scf::IndexSwitchOp, scf::WhileOp>(op);
}

static Value getBool(ImplicitLocOpBuilder &b, bool value) {
  return arith::ConstantOp::create(b, b.getBoolAttr(value));
}

/// Appends `false` for each buffer among the operands.
static void addFlagOperands(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (size_t count = llvm::count_if(op->getOperandTypes(), isBuffer))
    op->insertOperands(op->getNumOperands(),
                       SmallVector<Value>(count, getBool(b, false)));
}

/// Pairs the buffers among `values` with the flags at their end.
static Group pairWithFlags(ValueRange values) {
  Group group;
  for (Value value : values)
    if (isBuffer(value.getType()))
      group.push_back({value, {}});
  for (auto [holder, flag] :
       llvm::zip_equal(group, values.take_back(group.size())))
    holder.flag = flag;
  return group;
}

static void addFlags(Operation *op) {
  Type i1 = IntegerType::get(op->getContext(), 1);
  addFlagOperands(op);
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      addFlagOperands(block.getTerminator());
      for (size_t count = llvm::count_if(block.getArgumentTypes(), isBuffer);
           count > 0; --count)
        block.addArgument(i1, op->getLoc());
    }
  }
  SmallVector<Type> types(op->getResultTypes());
  types.append(llvm::count_if(types, isBuffer), i1);
  if (types.size() == op->getNumResults())
    return;
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), types,
                       op->getAttrs());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *flagged = OpBuilder(op).create(state);
  op->replaceAllUsesWith(flagged->getResults().take_front(op->getNumResults()));
  op->erase();
}

/// The values that may be the allocation that `buffer` holds.
static ValueSet findAliases(Value buffer, const Group &group,
                            const BufferViewFlowAnalysis &flow) {
  ValueSet aliases = flow.resolve(buffer);
  if (group.size() == 1)
    return aliases;
  ValueSet origins = flow.resolveReverse(buffer);
  for (const Holder &other : group)
    if (other.buffer != buffer &&
        llvm::set_intersects(origins, flow.resolveReverse(other.buffer)))
      aliases.insert_range(flow.resolve(other.buffer));
  return aliases;
}

static void freeIf(ImplicitLocOpBuilder &b, Value condition, Value buffer) {
  if (!condition || matchPattern(condition, m_One())) {
    memref::DeallocOp::create(b, buffer);
  } else if (!matchPattern(condition, m_Zero())) {
    auto branch = scf::IfOp::create(b, condition, /*withElseRegion=*/false);
    OpBuilder body = branch.getThenBodyBuilder();
    memref::DeallocOp::create(body, b.getLoc(), buffer);
  }
}

/// Whether `view` is in the allocation of `buffer`.
static Value isViewOf(ImplicitLocOpBuilder &b, Value view, Value buffer) {
  if (memref::skipViewLikeOps(cast<MemrefValue>(view)) == buffer)
    return getBool(b, true);
  Value lhs = memref::ExtractAlignedPointerAsIndexOp::create(b, view);
  Value rhs = memref::ExtractAlignedPointerAsIndexOp::create(b, buffer);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, lhs, rhs);
}

/// Hands the allocation to the first operand of `terminator` that is in it, or
/// else frees it.
static void handOver(const Holder &holder, const ValueSet &aliases,
                     Operation *terminator) {
  ImplicitLocOpBuilder b(holder.buffer.getLoc(), terminator);
  Value holds = holder.flag ? holder.flag : getBool(b, true);
  Group passed = pairWithFlags(terminator->getOperands());
  for (auto [receiver, flag] : llvm::zip_equal(
           passed, terminator->getOpOperands().take_back(passed.size()))) {
    if (!aliases.contains(receiver.buffer))
      continue;
    Value takes = b.createOrFold<arith::AndIOp>(
        holds, isViewOf(b, receiver.buffer, holder.buffer));
    flag.set(b.createOrFold<arith::OrIOp>(takes, receiver.flag));
    holds = b.createOrFold<arith::XOrIOp>(holds, takes);
  }
  freeIf(b, holds, holder.buffer);
}

/// The op of its block that `buffer` must outlive, or null if it is used
/// elsewhere or is freed already.
static Operation *findLastUse(Value buffer, const ValueSet &aliases) {
  Block *block = buffer.getParentBlock();
  Operation *last =
      buffer.getDefiningOp() ? buffer.getDefiningOp() : &block->front();
  for (Value alias : aliases) {
    for (Operation *user : alias.getUsers()) {
      Operation *use = block->findAncestorOpInBlock(*user);
      // The only way out of an `scf` block is its terminator.
      if (isa<memref::DeallocOp>(user) ||
          (!use && !passesFlags(block->getParentOp())))
        return nullptr;
      if (use && last->isBeforeInBlock(use))
        last = use;
    }
  }
  return last;
}

static bool fitsOnStack(Value buffer) {
  constexpr int64_t kMaxElements = 32;
  auto type = cast<MemRefType>(buffer.getType());
  return buffer.getDefiningOp<memref::AllocOp>() && type.hasStaticShape() &&
         type.getRank() <= 1 && type.getNumElements() <= kMaxElements;
}

static SmallVector<Group> findGroups(func::FuncOp function) {
  SmallVector<Group> groups;
  function.walk([&](Operation *op) {
    if (isa<memref::AllocOp>(op))
      groups.push_back({{op->getResult(0), {}}});
    if (!passesFlags(op))
      return;
    groups.push_back(pairWithFlags(op->getResults()));
    for (Region &region : op->getRegions())
      for (Block &block : region)
        groups.push_back(pairWithFlags(block.getArguments()));
  });
  return groups;
}

namespace {
struct FreeBuffersPass : tx::impl::FreeBuffersPassBase<FreeBuffersPass> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    function.walk([](Operation *op) {
      if (passesFlags(op))
        addFlags(op);
    });

    // All is decided first, since a new free would count as a use.
    struct End {
      Holder holder;
      ValueSet aliases;
      Operation *lastUse;
    };
    SmallVector<End, 0> ends;
    BufferViewFlowAnalysis flow(function);
    for (const Group &group : findGroups(function)) {
      for (const Holder &holder : group) {
        ValueSet aliases = findAliases(holder.buffer, group, flow);
        if (Operation *last = findLastUse(holder.buffer, aliases))
          ends.push_back({holder, std::move(aliases), last});
      }
    }

    SmallVector<Value> small;
    for (const auto &[holder, aliases, last] : ends) {
      if (last->hasTrait<OpTrait::IsTerminator>()) {
        if (passesFlags(last->getParentOp()))
          handOver(holder, aliases, last);
      } else if (useStack && fitsOnStack(holder.buffer)) {
        small.push_back(holder.buffer);
      } else {
        ImplicitLocOpBuilder b(holder.buffer.getLoc(), &getContext());
        b.setInsertionPointAfter(last);
        freeIf(b, holder.flag, holder.buffer);
      }
    }

    // In the entry block, so that a loop does not grow the stack.
    OpBuilder builder(&getContext());
    for (Value buffer : small) {
      builder.setInsertionPointToStart(&function.front());
      buffer.replaceAllUsesWith(memref::AllocaOp::create(
          builder, buffer.getLoc(), cast<MemRefType>(buffer.getType())));
      buffer.getDefiningOp()->erase();
    }
  }
};
} // namespace
