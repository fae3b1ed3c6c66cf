// Upstream's driver, with the flag `--tx-check-rewrites`, limits on the input,
// and an output that a failure leaves as it was.

#include "tensor-opt/Check/OptMain.h"

#include "Limits/Checks.h"

#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "tensor-opt/Check/RewriteChecker.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "tensor-opt/IO/MlirFile.h"
#include "tensor-opt/IO/OutputFiles.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Looks at the program before its first pass.
struct LimitChecker : PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    if (std::exchange(isFirst, false) &&
        failed(checkUnloweredProgramLimits(op)))
      signalPassFailure(pass);
  }

  bool isFirst = true;
};
} // namespace

static LogicalResult attachChecker(RewriteChecker &checker,
                                   PassManager &passes) {
  MLIRContext *context = passes.getContext();
  if (context->hasActionHandler())
    return emitError(UnknownLoc::get(context),
                     "--tx-check-rewrites cannot be combined with another "
                     "flag that observes actions");
  if (passes.empty())
    passes.addPass(createSimplifyPass());
  checker.attach(*context);
  return success();
}

/// `checker` may be null.
static LogicalResult runDriver(std::unique_ptr<llvm::MemoryBuffer> input,
                               raw_ostream &output, DialectRegistry &registry,
                               const MlirOptMainConfig &given,
                               RewriteChecker *checker) {
  MlirOptMainConfig config = given;
  config.setPassPipelineSetupFn([&](PassManager &passes) {
    if (failed(given.setupPassPipeline(passes)))
      return failure();
    passes.addInstrumentation(std::make_unique<LimitChecker>());
    return checker ? attachChecker(*checker, passes) : success();
  });
  LogicalResult result =
      MlirOptMain(output, std::move(input), registry, config);
  if (!checker)
    return result;
  output.flush();
  checker->printSummary(llvm::errs());
  return failure(failed(result) || checker->hasFaults());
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

  auto [inputName, outputName] =
      registerAndParseCLIOptions(argc, argv, toolName, registry);
  const MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return MlirOptMain(argc, argv, inputName, outputName, registry);

  llvm::InitLLVM init(argc, argv);
  StringRef tool = llvm::sys::path::filename(argv[0]);
  if (inputName == "-" && llvm::sys::Process::StandardInIsUserInput())
    llvm::errs() << "(reading standard input; Ctrl-D ends it)\n";
  std::unique_ptr<llvm::MemoryBuffer> input;
  llvm::Error error = readMlirFile(inputName).moveInto(input);
  if (!error)
    error = tryReadingBytecode(*input, registry);
  if (error) {
    llvm::WithColor::error(llvm::errs(), tool)
        << toString(std::move(error)) << "\n";
    return failure();
  }
  if (MLIRContext context(registry, MLIRContext::Threading::DISABLED);
      failed(checkSyntaxLimits(*input, &context)))
    return failure();

  std::optional<RewriteChecker> checker;
  if (check)
    checker.emplace(llvm::errs(), seed);
  return writeToolOutput(tool, outputName, [&](raw_ostream &output) {
    return runDriver(std::move(input), output, registry, config,
                     checker ? &*checker : nullptr);
  });
}
