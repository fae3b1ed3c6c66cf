#ifndef TENSOR_OPT_CODEGEN_GPU_PASSES_TD
#define TENSOR_OPT_CODEGEN_GPU_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar targetOption =
  Option<"target", "target", "::mlir::tx::GpuTarget",
         "::mlir::tx::GpuTarget::Cuda", "The kind of device",
         "::mlir::tx::getGpuTargetValues()">;

// What the body of a kernel may hold.
defvar kernelDialects = [
  "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
  "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
  "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
];

def GpuPlacePass : Pass<"tx-gpu-place", "::mlir::ModuleOp"> {
  let summary = "Decide what runs on the device and what on the host";
  let description = [{
    A kernel on buffers is marked `tx.device`, unless the host needs its result
    and it is tiny or only a fill, or it shares a loop with sequential code. A
    `linalg.generic` that reads its outputs becomes a kernel if they are not
    tiny. Whatever else touches memory in a loop is host code. A
    missed-optimization remark names the op behind each loop on the host.

    The host waits for the device only where it needs a value, such as a size or
    the condition of a branch. Other values that it would load are loaded by the
    kernels that use them. A check of such values becomes a kernel of one
    thread, which fills in the `TxGpuStatus` unless an earlier check has.
  }];
  let dependentDialects = kernelDialects # [
    "::mlir::linalg::LinalgDialect", "::mlir::ub::UBDialect"
  ];
}

def GpuFormKernelsPass : Pass<"tx-gpu-form-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn kernels into launches of GPU functions";
  let description = [{
    Each kernel that is marked `tx.device` becomes a `gpu.launch_func` of a
    function in `gpu.module @kernels`, on flat buffers and a grid of one axis.

    A thread runs the iterations that share taps or vectors. Transpositions, long
    reductions and the factors of matrix products go through shared memory.
    Indices take 32 bits where that gives the same result; with dynamic sizes
    the host chooses among up to three versions of a function.
  }];
  let dependentDialects = kernelDialects # ["::mlir::ub::UBDialect"];
}

def GpuMergeKernelsPass : Pass<"tx-gpu-merge-kernels", "::mlir::ModuleOp"> {
  let summary = "Keep one of each set of equal GPU functions";
  let description = [{
    Of the functions in a `gpu.module` that differ only in their names and
    locations, the first stays and takes the launches of the others. Buffers are
    parameters, so layers that differ only in their weights share a function.
  }];
}

def GpuExpandMathPass : Pass<"tx-gpu-expand-math"> {
  let summary = "Leave only arithmetic that the device computes exactly";
  let description = [{
    Kernels have no library, so the functions of `math` on scalars become
    arithmetic of their own precision, `f32` or `f64`. So do `arith.remf`, the
    minima and maxima of floats, and integer divisions that round up or down.
    A function that has no expansion is an error.

    An op on `f16` or `bf16` is computed in `f32` and rounded. The conversions
    become integer ops, except those between `f16` and `f32` for CUDA.
    Multiply-adds are fused for CUDA and never for Vulkan.
  }];
  let options = [targetOption];
  let dependentDialects = kernelDialects;
}

def GpuToPtxPass : Pass<"tx-gpu-to-ptx", "::mlir::ModuleOp"> {
  let summary = "Compile the kernels to PTX";
  let description = [{
    Replaces `gpu.module @kernels` by a `gpu.binary` with one object: PTX for
    sm_75 and later, from LLVM's own back end, which refers to nothing outside
    itself. Each parameter becomes a 64-bit word.

    Divisions and square roots are correctly rounded, and denormals are kept.
    Only operations with `fastmath<contract>` are fused; other flags are ignored.
    A function that would need a library is an error.
  }];
  let dependentDialects = kernelDialects # [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect"
  ];
}

def GpuRoundToNearestPass : Pass<"tx-gpu-round-to-nearest"> {
  let summary = "Correct the divisions and roots that Vulkan only approximates";
  let description = [{
    `arith.divf` and `math.sqrt` on `f32` and `f64` become an estimate with
    `fastmath<afn>`, and integer arithmetic that finds the nearest result from
    it. `math.fma`, which Vulkan need not fuse, is computed in integers.

    A division by a power of two becomes a multiplication. Divisions and roots
    with `fastmath<afn>`, and `math.fma` with `fastmath<contract>`, stay.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect"
  ];
}

def GpuToSpirvPass : Pass<"tx-gpu-to-spirv", "::mlir::ModuleOp"> {
  let summary = "Compile the kernels to SPIR-V for Vulkan";
  let description = [{
    Replaces `gpu.module @kernels` by a `gpu.binary` with one object: a SPIR-V
    module for Vulkan 1.2, which declares only the capabilities that it uses.
    Each parameter becomes a 64-bit push constant, and a buffer is its device
    address. Parameters beyond 16 words are read through the last word.

    Does what `--tx-gpu-round-to-nearest` does. Only operations with
    `fastmath<contract>` may be fused. Arithmetic on `f16` or `bf16`, and a
    function that Vulkan only approximates, are errors.
  }];
  let dependentDialects = kernelDialects # ["::mlir::spirv::SPIRVDialect"];
}

def GpuMapBuffersPass : Pass<"tx-gpu-map-buffers", "::mlir::ModuleOp"> {
  let summary = "Bring buffers to the host where host code touches them";
  let description = [{
    In a public function a buffer stands for a handle, unless it is on the
    stack. A lone load becomes a call of `@__tx_read_N`. Every other access goes
    to the result of `@__tx_map_N`, which is called once before the outermost
    loop that launches nothing. Also records on each launch which of its buffers
    the kernel writes.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect"];
}

def GpuBindRuntimePass : Pass<"tx-gpu-bind-runtime", "::mlir::ModuleOp"> {
  let summary = "Turn public functions into entry points that launch kernels";
  let description = [{
    Does what `--tx-cpu-bind-runtime` does, with the `TxGpuContext` of
    `tensor-opt-c/Gpu.h`. The `gpu.binary` becomes part of a constant
    `TxGpuProgram`. Launches, constants and what `--tx-gpu-map-buffers` left go
    through the context. Control flow must be in `cf` form.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

#endif // TENSOR_OPT_CODEGEN_GPU_PASSES_TD
