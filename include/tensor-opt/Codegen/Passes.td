#ifndef TENSOR_OPT_CODEGEN_PASSES_TD
#define TENSOR_OPT_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

// The fields of `CpuTarget`.
defvar cpuOptions = [
  Option<"triple", "triple", "std::string", "",
         "The target triple. The default is the host's">,
  Option<"cpu", "cpu", "std::string", "",
         "The CPU. The default is the host's, or the baseline if a triple or "
         "features are given">,
  Option<"features", "features", "std::string", "",
         "Features to add or remove, such as +avx2,-fma">
];
defvar vectorOptions = cpuOptions # [
  Option<"vectorBits", "vector-bits", "unsigned", "0",
         "128, 256 or 512. The default is the width of the CPU's registers">
];

def FusePass : Pass<"tx-fuse", "::mlir::func::FuncOp"> {
  let summary = "Fuse linalg producers into the ops that read them";
  let description = [{
    Turns each parallel `linalg.generic` into a kernel, which has no inputs and
    reads through `tensor.extract`. The source of a `tensor.insert_slice` is
    computed in place. Reads then pass through reshapes, slices and casts. They
    take in the body of their producer if that is estimated to cost less than
    storing it. A missed-optimization remark gives the reason where it is not.

    A kernel is cut into pieces where an `scf.if` in it changes sides along a
    loop. A loop is split into the factors of a reshape if the producer behind it
    then fuses. Equal ops are merged first. Sizes that a check has found equal
    count as one, and a check that repeats an earlier one goes.

    With `gpu`, a store and a launch cost much more, and branches and divisions
    may stay in a kernel. Only large copies are cut into pieces.
  }];
  let options = [
    Option<"forGpu", "gpu", "bool", "false", "Use the costs of a GPU">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

def MergeSiblingsPass : Pass<"tx-merge-siblings", "::mlir::func::FuncOp"> {
  let summary = "Merge kernels that read the same memory";
  let description = [{
    Kernels on buffers become one with up to four outputs, if they have the same
    loops, go through a buffer side by side, and do not depend on each other. The
    outputs may be disjoint parts of one buffer, as the pieces of a concat are.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect"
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

def CollapseLoopsPass : Pass<"tx-collapse-loops", "::mlir::func::FuncOp"> {
  let summary = "Join the loops of a kernel that every access walks as one";
  let description = [{
    Adjacent loops of a kernel on memrefs become one if each access that moves
    along them passes from the end of a row to the start of the next, in either
    direction. Short rows then fill vectors. Where that depends on dynamic sizes,
    the outer loop stays, and has size 1 whenever a run-time test finds it so.
    `--tx-cpu-form-tasks` does the same to the loops that kernels do not share.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"
  ];
}

def FreeBuffersPass : Pass<"tx-free-buffers", "::mlir::func::FuncOp"> {
  let summary = "Free each buffer after its last use";
  let description = [{
    A tiny buffer moves to the stack instead. One that leaves a branch or an
    iteration takes along a flag, which says whether its receiver must free it.
    One that is returned, or crosses `cf` blocks, is left to the caller.
  }];
  let options = [
    Option<"useStack", "use-stack", "bool", "true",
           "Whether tiny buffers move to the stack">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"
  ];
}

def PlanWorkspacePass : Pass<"tx-plan-workspace", "::mlir::func::FuncOp"> {
  let summary = "Place a function's temporaries in one allocation";
  let description = [{
    Buffers that the function's own block allocates and frees become views of
    one `memref.alloc` of bytes, at multiples of 64. Those that are never live
    together share space. Where sizes follow from the arguments and their shapes,
    the offsets are computed at run time, after the checks that need no more than
    those sizes. A size that overflows makes the allocation fail.

    A buffer keeps its own allocation if elements decide its size, if a region
    allocates it, or if the function's peak memory would rise. That is judged
    with each dynamic size of an argument at 512. A missed-optimization remark
    gives the reason.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"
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
    or read along rows which the lanes cross. It prefetches the regular accesses
    to large buffers. Its `tx.idempotent` attribute says that it does not read
    what it writes.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def CpuUnswitchPass : Pass<"tx-cpu-unswitch", "::mlir::func::FuncOp"> {
  let summary = "Move branches out of the innermost loops of tasks";
  let description = [{
    An `scf.if` whose condition is the same in all iterations of an
    `scf.parallel` marked `tx.idempotent` goes around two copies of that loop,
    one for each side. A loop has at most 32 copies.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect"
  ];
}

def CpuShareLoopsPass : Pass<"tx-cpu-share-loops", "::mlir::ModuleOp"> {
  let summary = "Outline independent loops as tasks";
  let description = [{
    An `scf.for` marked `tx.independent` becomes a task, as a kernel does under
    `--tx-cpu-form-tasks`. A buffer that its body allocates becomes a part of one
    that has room for each thread. A missed-optimization remark gives the reason
    where a loop stays sequential.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"
  ];
}

def CpuPrefetchRowsPass : Pass<"tx-cpu-prefetch-rows", "::mlir::func::FuncOp"> {
  let summary = "Prefetch the rows that a table picks";
  let description = [{
    Where a loop reads an index from a table, and then vectors from that row of
    another buffer, the same vectors of a later iteration's row are prefetched.
    The table is not read past the loop's last iteration.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"
  ];
}

def CpuWidenBooleansPass : Pass<"tx-cpu-widen-booleans", "::mlir::ModuleOp"> {
  let summary = "Turn buffers of i1 into buffers of i8";
  let description = [{
    A buffer has a byte for each `i1`, while a vector has a bit. As `i8`, the
    same memory takes every form of vector access. Only `memref.load` and
    `memref.store` may touch the elements.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CpuExpandMathPass : Pass<"tx-cpu-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Write the common functions of f32 as arithmetic";
  let description = [{
    `exp`, `expm1`, `log`, `log1p`, `log2`, `tanh`, `erf`, `sin`, `cos`, `tan` and
    `pow`, of `f32` or a vector of it, become polynomials. They are within 1.5
    units in the last place, subnormal numbers included. They fuse multiply-adds
    if the target can, and leave LLVM no choice, so every kernel gives the same
    bits. The op stays in a branch for rare operands, such as a huge angle.
  }];
  let options = cpuOptions;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def CpuLookAheadPass : Pass<"tx-cpu-look-ahead", "::mlir::func::FuncOp"> {
  let summary = "Compute the addresses of gathers ahead, in batches";
  let description = [{
    An `scf.for` marked `tx.look_ahead` is cut into batches of iterations. For
    each, a first loop stores the vectors whose lanes become the addresses of
    loads, so that in a second the loads can start at once. A marked loop must
    not read what it writes.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CpuVectorizePass : Pass<"tx-cpu-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Vectorize the innermost loops of tasks";
  let description = [{
    Vectorizes each `scf.parallel` marked `tx.idempotent`, choosing the form of
    every access by how it moves along the loop. The last vector overlaps the
    one before, and a loop shorter than a vector takes a narrower one. An `scf.for` in
    the body runs once for all lanes, if its bounds are the same in each. A
    missed-optimization remark gives the reason where a loop is declined.
  }];
  let options = vectorOptions;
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
    through its context. A result takes the caller's memory, if there is any, in
    place of an allocation. Control flow must be in `cf` form.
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

def CpuSetTargetPass : Pass<"tx-cpu-set-target", "::mlir::ModuleOp"> {
  let summary = "Record the target in a module of the LLVM dialect";
  let description = [{
    The module gets the triple, and each function the CPU and its features, so
    that LLVM needs no option to compile it.
  }];
  let options = cpuOptions;
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def CpuTileProductsPass : Pass<"tx-cpu-tile-products", "::mlir::ModuleOp"> {
  let summary = "Compute matrix products and convolutions in register tiles";
  let description = [{
    Each `linalg.generic` on buffers that is marked `tx.product` becomes a task,
    as a kernel does under `--tx-cpu-form-tasks`. Its items are blocks of rows
    and columns. The innermost loops are private functions `@__tx_tile_RxC_T`,
    which all products share and which keep `R` x `C` sums in registers. They
    find each row's part of the input in a table, so windows and padding take no
    copy.

    If one elementwise kernel alone reads the result, it runs on each block while
    that is in the cache, and the result is never stored. A missed-optimization
    remark gives the reason where none does.
  }];
  let options = vectorOptions;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def CpuMergeTasksPass : Pass<"tx-cpu-merge-tasks", "::mlir::ModuleOp"> {
  let summary = "Keep one of each set of equal tasks";
  let description = [{
    Private functions that differ only in their names and locations become one.
    A task takes its buffers and weights as arguments, so layers of one kind and
    shape share their code. A task that threads share is not merged with one
    that is called directly.
  }];
}

def CpuProfilePass : Pass<"tx-cpu-profile", "::mlir::ModuleOp"> {
  let summary = "Report the start and end of each kernel";
  let description = [{
    Surrounds each call of a task in a public function, and each loop that calls
    none, with calls of `__tx_profile`. The first passes a label, and the second
    null. A label has the type of the last buffer that the kernel writes, and
    the nodes or lines in the locations of its ops.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def CpuOutlineLoopsPass : Pass<"tx-cpu-outline-loops", "::mlir::ModuleOp"> {
  let summary = "Move the loops of a long entry function into functions";
  let description = [{
    Each outermost loop that needs nothing of the runtime becomes a function,
    whose call is marked `tx.sequential`. What is left computes sizes and makes
    calls. It is marked `tx.glue`, and is compiled with little optimization,
    whose time would grow faster than its length.
  }];
  let options = [
    Option<"minOps", "min-ops", "int64_t", "1000",
           "The length from which a public function counts as long">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

#endif // TENSOR_OPT_CODEGEN_PASSES_TD
