#ifndef TENSOR_OPT_CONVERSION_PASSES_TD
#define TENSOR_OPT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertTxToLinalgPass : Pass<"convert-tx-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower tx to linalg, tensor, arith, math and scf";
  let description = [{
    Leaves upstream dialects only. Integers become signless, in signatures too;
    an argument or result that changes keeps its type in a `tx.type` attribute.

    Kernels are pure and clamp the indices that they load from tensors. Each
    check is a scalar test before its kernel, after a reduction that finds the
    first offender if it concerns elements. `checks` picks the form of the test.
    `status` calls a declaration `@__tx_fail_N` with the `N` offending values,
    which `--tx-cpu-pipeline` turns into an error status. Under `clamp` nothing
    is tested, and the caller answers for all sizes.

    Under the `cpu` strategy the loops of sorts, searches and scatters use the
    `vector` dialect, and those that threads may share are marked
    `tx.independent`.

    A `tensor.cast` that claims a size is checked in the same way.
  }];
  let options = [
    Option<"strategy", "strategy", "::mlir::tx::Strategy",
           "::mlir::tx::Strategy::Portable", "Choice of algorithms", [{
      ::llvm::cl::values(
        clEnumValN(::mlir::tx::Strategy::Portable, "portable",
                   "Samplers compute their taps in place"),
        clEnumValN(::mlir::tx::Strategy::Cpu, "cpu",
                   "Tap tables, channels last, and reductions in blocks"),
        clEnumValN(::mlir::tx::Strategy::Gpu, "gpu",
                   "Forms that keep many threads busy"))}]>,
    Option<"checks", "checks", "::mlir::tx::Checks",
           "::mlir::tx::Checks::Assert", "Form of run-time checks", [{
      ::llvm::cl::values(
        clEnumValN(::mlir::tx::Checks::Assert, "assert", "cf.assert"),
        clEnumValN(::mlir::tx::Checks::Clamp, "clamp", "None"),
        clEnumValN(::mlir::tx::Checks::Status, "status",
                   "An error status, with the offending values"))}]>
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect", "::mlir::tx::TxDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def RaisePass : Pass<"tx-raise"> {
  let summary = "Raise tensor, tosa and data-moving linalg ops to tx";
  let description = [{
    Replaces each op whose meaning `tx` has exactly, so that a pipeline of
    upstream dialects gains the rewrites of `--tx-simplify`. Every other op
    stays, and so does one on unranked, encoded, quantized or `index` tensors,
    or one that is known to be out of bounds. Types do not change. Where
    upstream is undefined, the `tx` op fails at run time.

    Shapes, constants and `tensor.empty` ops that lose their last user are
    erased.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect",
    "::mlir::tx::TxDialect"
  ];
}

#endif // TENSOR_OPT_CONVERSION_PASSES_TD
