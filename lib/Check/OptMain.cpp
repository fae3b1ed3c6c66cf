// Gives any `mlir-opt`-like tool the flag `--tx-check-rewrites`.

#include "tensor-opt/Check/OptMain.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tensor-opt/Check/RewriteChecker.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;
using namespace mlir::tx;

static LogicalResult runChecked(StringRef inputName, StringRef outputName,
                                DialectRegistry &registry, uint64_t seed) {
  std::string error;
  auto input = openInputFile(inputName, &error);
  auto output = input ? openOutputFile(outputName, &error) : nullptr;
  if (!output) {
    llvm::errs() << error << "\n";
    return failure();
  }

  RewriteChecker checker(llvm::errs(), seed);
  const MlirOptMainConfig given = MlirOptMainConfig::createFromCLOptions();
  MlirOptMainConfig config = given;
  config.setPassPipelineSetupFn([&](PassManager &passes) -> LogicalResult {
    MLIRContext *context = passes.getContext();
    if (context->hasActionHandler())
      return emitError(UnknownLoc::get(context),
                       "--tx-check-rewrites cannot be combined with another "
                       "flag that observes actions");
    if (failed(given.setupPassPipeline(passes)))
      return failure();
    if (passes.empty())
      passes.addPass(createSimplifyPass());
    checker.attach(*context);
    return success();
  });
  LogicalResult result =
      MlirOptMain(output->os(), std::move(input), registry, config);
  output->os().flush();
  checker.printSummary(llvm::errs());
  if (failed(result) || checker.hasFaults())
    return failure();
  output->keep();
  return success();
}

LogicalResult tx::checkedOptMain(int argc, char **argv, StringRef toolName,
                                 DialectRegistry &registry) {
  static llvm::cl::opt<bool> check(
      "tx-check-rewrites",
      llvm::cl::desc("Check each pattern application and fold against the "
                     "interpreter; without a pass, those of --tx-simplify"));
  static llvm::cl::opt<uint64_t> seed(
      "tx-check-seed",
      llvm::cl::desc("Seeds the inputs of --tx-check-rewrites"));

  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, toolName, registry);
  if (!check)
    return MlirOptMain(argc, argv, input, output, registry);
  llvm::InitLLVM init(argc, argv);
  return runChecked(input, output, registry, seed);
}
