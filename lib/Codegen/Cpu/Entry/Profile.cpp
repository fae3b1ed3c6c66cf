// Tells a profiler where each kernel begins and ends, and what it came from.

#include "Codegen/Cpu/Marks.h"
#include "Codegen/Cpu/Symbols.h"
#include "HostLoops.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUPROFILEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static bool callsKernel(Operation *op) {
  return op->hasAttr(kParallelAttr) || op->hasAttr(kSequentialAttr);
}

static bool callsNoKernel(Operation *loop) {
  auto visit = [](Operation *op) {
    return WalkResult(failure(callsKernel(op)));
  };
  return !loop->walk(visit).wasInterrupted();
}

/// The buffer that `view` is of, as far as it has the same elements.
static Value getWhole(Value view) {
  while (auto op = view.getDefiningOp<ViewLikeOpInterface>()) {
    if (isa<memref::ViewOp>(*op))
      break;
    view = op.getViewSource();
  }
  return view;
}

namespace {
/// What a kernel writes last, and the nodes that its ops came from.
class Label {
public:
  Label(Operation *kernel, const SymbolTable &symbols)
      : kernel(kernel), symbols(symbols), last(kernel->getLoc()) {
    read(kernel);
    note(last);
  }

  std::string str() const;

private:
  void read(Operation *root);
  void readCallee(func::CallOp call);
  void note(Location loc);
  std::string describeWithoutSources() const;

  Operation *kernel;
  const SymbolTable &symbols;
  /// The loops have this location too, though they come first.
  Location last;
  SetVector<Location> sources;
  DenseSet<Operation *> callees;
  Value written;
};
} // namespace

void Label::note(Location loc) {
  loc->walk([&](Location part) {
    if (!isa<NameLoc, FileLineColRange>(part))
      return WalkResult::advance();
    sources.insert(part);
    return WalkResult::skip();
  });
}

void Label::read(Operation *root) {
  root->walk([&](Operation *op) {
    if (op->getLoc() != last && !op->hasTrait<OpTrait::ConstantLike>())
      note(op->getLoc());
    if (auto call = dyn_cast<func::CallOp>(op))
      return readCallee(call);
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()) && !isa<memref::PrefetchOp>(op) &&
          hasEffect<MemoryEffects::Write>(op, operand))
        written = getWhole(operand);
  });
}

void Label::readCallee(func::CallOp call) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee || callee.isExternal() || !callees.insert(callee).second)
    return;
  read(callee);
  auto parameter = dyn_cast_if_present<BlockArgument>(written);
  if (parameter && parameter.getOwner() == &callee.front())
    written = getWhole(call.getOperand(parameter.getArgNumber()));
}

/// The compiler's own copies, at the borders of a function, come from no node.
std::string Label::describeWithoutSources() const {
  auto function = kernel->getParentOfType<func::FuncOp>();
  for (auto end : function.getOps<func::ReturnOp>())
    for (auto [k, result] : llvm::enumerate(end.getOperands()))
      if (getWhole(result) == written)
        return ("to result " + Twine(k)).str();
  for (Value operand : kernel->getOperands())
    if (auto input = dyn_cast<BlockArgument>(getWhole(operand));
        input && input.getOwner() == &function.front() &&
        isa<MemRefType>(input.getType()))
      return ("from input " + Twine(input.getArgNumber())).str();
  return "no location";
}

std::string Label::str() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (written) {
    auto type = cast<MemRefType>(written.getType());
    for (int64_t size : type.getShape())
      os << (ShapedType::isDynamic(size) ? "?" : std::to_string(size)) << "x";
    os << type.getElementType() << " ";
  }
  llvm::interleaveComma(sources, os, [&](Location source) {
    if (auto file = dyn_cast<FileLineColRange>(source))
      os << file.getFilename().getValue() << ":" << file.getStartLine();
    else
      os << cast<NameLoc>(source).getName().getValue();
  });
  if (sources.empty())
    os << "(" << describeWithoutSources() << ")";
  // The label is a C string.
  return llvm::join(llvm::split(text, '\0'), "\\x00");
}

namespace {
class Marker {
public:
  explicit Marker(ModuleOp module)
      : symbols(module),
        pointer(LLVM::LLVMPointerType::get(module.getContext())) {}

  void surround(Operation *kernel);

private:
  LLVM::GlobalOp getLabel(Operation *kernel);

  SymbolTable symbols;
  Type pointer;
  LLVM::LLVMFuncOp hook;
  /// Kernels with one label have one address for it.
  llvm::StringMap<LLVM::GlobalOp> labels;
};
} // namespace

LLVM::GlobalOp Marker::getLabel(Operation *kernel) {
  std::string text = Label(kernel, symbols).str();
  LLVM::GlobalOp &global = labels[text];
  if (!global)
    global = addCString(symbols, kernel->getLoc(),
                        "label" + Twine(labels.size()), text);
  return global;
}

void Marker::surround(Operation *kernel) {
  if (!hook) {
    OpBuilder detached(kernel->getContext());
    hook = LLVM::LLVMFuncOp::create(
        detached, symbols.getOp()->getLoc(), kProfileFunction,
        LLVM::LLVMFunctionType::get(
            LLVM::LLVMVoidType::get(kernel->getContext()), pointer));
    symbols.insert(hook);
  }
  ImplicitLocOpBuilder b(kernel->getLoc(), kernel);
  Value label = LLVM::AddressOfOp::create(b, getLabel(kernel));
  LLVM::CallOp::create(b, hook, label);
  b.setInsertionPointAfter(kernel);
  LLVM::CallOp::create(b, hook, LLVM::ZeroOp::create(b, pointer).getResult());
}

namespace {
struct CpuProfilePass : tx::impl::CpuProfilePassBase<CpuProfilePass> {
  void runOnOperation() override {
    SmallVector<Operation *> kernels;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!function.isPublic())
        continue;
      kernels.append(findOutermostLoops(function, callsNoKernel));
      function.walk([&](func::CallOp call) {
        if (callsKernel(call))
          kernels.push_back(call);
      });
    }
    Marker marker(getOperation());
    for (Operation *kernel : kernels)
      marker.surround(kernel);
  }
};
} // namespace
