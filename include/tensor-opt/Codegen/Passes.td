#ifndef TENSOR_OPT_CODEGEN_PASSES_TD
#define TENSOR_OPT_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

def FusePass : Pass<"tx-fuse", "::mlir::func::FuncOp"> {
  let summary = "Fuse linalg producers into the ops that read them";
  let description = [{
    Turns each parallel `linalg.generic` into a kernel, which has no inputs and
    reads through `tensor.extract`. The source of a `tensor.insert_slice` is
    computed in place. Reads then pass through reshapes, slices, casts and, at
    constant indices, insertions. They take in the body of their producer if that
    is estimated to cost less than storing it. A missed-optimization remark gives
    the reason where it is not.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def BufferizePass : Pass<"tx-bufferize", "::mlir::ModuleOp"> {
  let summary = "One-shot bufferization that never writes to an argument";
  let description = [{
    An expansion, or a collapse of a dense buffer, becomes
    a `memref.reinterpret_cast`. What a branch or loop passes on is dense. A
    loop copies what it yields only if another value may share the buffer.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect", "::mlir::memref::MemRefDialect"
  ];
}

def OwnResultsPass : Pass<"tx-own-results", "::mlir::func::FuncOp"> {
  let summary = "Give each result an allocation of its own";
  let description = [{
    Copies a result that is an argument, a constant, a part of a buffer or
    another result. Every copy becomes a kernel.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

def FreeBuffersPass : Pass<"tx-free-buffers", "::mlir::func::FuncOp"> {
  let summary = "Free each buffer after its last use";
  let description = [{
    A tiny buffer moves to the stack instead. One that leaves a branch or an
    iteration takes along a flag, which says whether its receiver must free it.
    One that is returned, or crosses `cf` blocks, is left to the caller.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"
  ];
}

def CpuFormTasksPass : Pass<"tx-cpu-form-tasks", "::mlir::ModuleOp"> {
  let summary = "Outline kernels as functions over a range of rows";
  let description = [{
    Each kernel becomes a task: a function that runs a range of its outer
    iterations, called once for all of them. The call's `tx.parallel` attribute
    says that the range may be split among threads. A producer that is read row
    by row joins its consumer's task, and shrinks to one row for each thread.

    The innermost loop is an `scf.parallel`. Tiny trailing axes are unrolled
    into it, and so are a few iterations of an outer loop that share much work
    or read along rows which the lanes cross. Its `tx.idempotent` attribute says
    that it does not read what it writes.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def CpuExpandMathPass : Pass<"tx-cpu-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Write the common functions of f32 as arithmetic";
  let description = [{
    `exp`, `log`, `tanh` and `erf` of `f32` become polynomials, which vectorize.
    They are within 1.5 units in the last place, subnormal numbers included, and
    use no fused multiply-add, so every kernel gives the same bits.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect"
  ];
}

def CpuVectorizePass : Pass<"tx-cpu-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Vectorize the innermost loops of tasks";
  let description = [{
    Vectorizes each `scf.parallel` marked `tx.idempotent`, choosing the form of
    every access by how it moves along the loop. The last vector overlaps the
    one before, and a loop shorter than a vector stays scalar. An `scf.for` in
    the body runs once for all lanes, if its bounds are the same in each. A
    missed-optimization remark gives the reason where a loop is declined.
  }];
  let options = [
    Option<"features", "features", "std::string", "\"host\"",
           "The CPU's features, such as +avx2, or host">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def CpuBindRuntimePass : Pass<"tx-cpu-bind-runtime", "::mlir::ModuleOp"> {
  let summary = "Turn public functions into entry points";
  let description = [{
    Gives each public function the signature `TxEntry` of
    `tensor-opt-c/Runtime.h`. Allocations, parallel calls and failures go
    through its context. Control flow must be in `cf` form.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect"
  ];
}

def CpuCallLibmPass : Pass<"tx-cpu-call-libm", "::mlir::ModuleOp"> {
  let summary = "Call the C library for the functions that LLVM lacks";
  let description = [{
    `erf` and the inverse hyperbolic functions have no intrinsic, and upstream's
    expansions of `expm1` and `log1p` lose all precision near 0. Each becomes a
    call, one for each lane. The other `math` ops are left to become intrinsics.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // TENSOR_OPT_CODEGEN_PASSES_TD
