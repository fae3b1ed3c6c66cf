// Runs a model on tensors and images in files.

#include "Report.h"
#include "tensor-opt/Compiler/Executable.h"
#include "tensor-opt/Compiler/LoadModel.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"
#include "tensor-opt/IO/TensorFile.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "tensor-opt/Runtime/Runtime.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

#include <chrono>
#include <cmath>
#include <vector>

using namespace mlir;
using namespace mlir::tx;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

namespace {
enum class Device : uint8_t { Cpu, Interpreter };

struct Options {
  cl::OptionCategory category{"tensor-run options"};
  cl::opt<std::string> model{cl::Positional, cl::Required,
                             cl::desc("<model: .mlir, .mlirbc or .onnx>"),
                             cl::cat(category)};
  cl::list<std::string> inputs{
      "input", cl::value_desc("file"),
      cl::desc("A .npy, PNG or JPEG file for each input, in order"),
      cl::cat(category)};
  cl::list<std::string> outputs{
      "output", cl::value_desc("file"),
      cl::desc("Likewise for each result; without any, prints a summary"),
      cl::cat(category)};
  cl::opt<std::string> entry{
      "entry", cl::value_desc("name"),
      cl::desc("The function to run (default: main, or the only public one)"),
      cl::cat(category)};
  cl::list<std::string> shapes{"shape", cl::value_desc("NAME=1x3x?x?"),
                               cl::desc("Pins an input's shape"),
                               cl::cat(category)};
  cl::list<std::string> bindings{"bind", cl::value_desc("NAME=file"),
                                 cl::desc("Makes an input a constant"),
                                 cl::cat(category)};
  cl::opt<Device> device{
      "device", cl::desc("What runs the model"), cl::init(Device::Cpu),
      cl::values(clEnumValN(Device::Cpu, "cpu", "Compiled code (default)"),
                 clEnumValN(Device::Interpreter, "interpreter",
                            "The reference, on the program as it is written")),
      cl::cat(category)};
  cl::opt<unsigned> threads{
      "threads", cl::value_desc("count"),
      cl::desc("Threads for compiled code (default: one for each CPU)"),
      cl::cat(category)};
  cl::opt<bool> benchmark{"benchmark",
                          cl::desc("Times the compilation and repeated calls"),
                          cl::cat(category)};
  cl::opt<double> benchmarkSeconds{
      "benchmark-seconds", cl::value_desc("seconds"), cl::init(1),
      cl::desc("How long --benchmark repeats the call (default: 1)"),
      cl::cat(category)};
};

class Stopwatch {
public:
  double getMilliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start)
        .count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};
} // namespace

using Tensors = SmallVector<Tensor>;

static constexpr unsigned kMaxThreads = 1024;
static constexpr size_t kMaxTimedCalls = 1'000'000;

static Error checkOptions(const Options &options) {
  if (options.threads > kMaxThreads)
    return createStringError("--threads is %u, but at most %u are supported",
                             options.threads.getValue(), kMaxThreads);
  if (!std::isfinite(options.benchmarkSeconds) || options.benchmarkSeconds < 0)
    return createStringError("--benchmark-seconds is %g, which is no duration",
                             options.benchmarkSeconds.getValue());
  return checkOutputPaths(options.outputs);
}

static Expected<LoadOptions> getLoadOptions(const Options &options) {
  LoadOptions load;
  load.entry = options.entry;
  for (StringRef text : options.shapes)
    if (Error error = load.addShape(text))
      return error;
  for (StringRef text : options.bindings)
    if (Error error = load.addBinding(
            text, [](StringRef path) { return readTensorFile(path); }))
      return error;
  return load;
}

static Error checkFileCounts(const Options &options, func::FuncOp entry) {
  if (options.inputs.size() != entry.getNumArguments()) {
    auto names =
        llvm::map_range(llvm::seq(entry.getNumArguments()),
                        [&](unsigned i) { return getInputName(entry, i); });
    return createStringError(formatv(
        "{0}: expected {1} --input, for [{2}], but got {3}",
        options.model.getValue(), entry.getNumArguments(),
        llvm::join(llvm::to_vector(names), ", "), options.inputs.size()));
  }
  if (!options.outputs.empty() &&
      options.outputs.size() != entry.getNumResults())
    return createStringError(
        formatv("{0}: expected {1} --output, one for each result, but got {2}",
                options.model.getValue(), entry.getNumResults(),
                options.outputs.size()));
  return Error::success();
}

static Expected<Tensors> readInputs(ArrayRef<std::string> paths,
                                    func::FuncOp entry) {
  Tensors inputs;
  for (auto [index, path, type] :
       llvm::enumerate(paths, entry.getArgumentTypes())) {
    ImageTarget target;
    target.elementType = getElementType(type).value_or(target.elementType);
    if (auto tensorType = dyn_cast<RankedTensorType>(type))
      target.shape.assign(tensorType.getShape());
    Expected<Tensor> input = readTensorFile(path, target);
    if (!input)
      return input.takeError();
    if (Error error = checkInput(entry, index, *input))
      return createStringError(path + ": " + toString(std::move(error)));
    inputs.push_back(*input);
  }
  return inputs;
}

/// The sorted times of whole calls, each of which allocates its results and
/// drops them.
static Expected<std::vector<double>>
timeCalls(function_ref<Expected<Tensors>()> call, double seconds) {
  std::vector<double> times;
  Stopwatch total;
  do {
    Stopwatch watch;
    if (Error error = call().takeError())
      return error;
    times.push_back(watch.getMilliseconds());
  } while (total.getMilliseconds() < 1000 * seconds &&
           times.size() < kMaxTimedCalls);
  llvm::sort(times);
  return times;
}

static Expected<Tensors> execute(const Options &options, func::FuncOp entry,
                                 ArrayRef<Tensor> inputs,
                                 const FirstError &firstError) {
  runtime::Runtime runtime(options.threads);
  std::unique_ptr<Executable> executable;
  double compileTime = 0;
  if (options.device == Device::Cpu) {
    Stopwatch watch;
    FailureOr<std::unique_ptr<Executable>> compiled =
        Executable::compile(entry);
    if (failed(compiled))
      return firstError.take();
    executable = std::move(*compiled);
    compileTime = watch.getMilliseconds();
  }
  auto call = [&] {
    return executable ? executable->run(runtime, inputs)
                      : interpret(entry, inputs);
  };

  // This call also warms up the timed ones.
  Expected<Tensors> results = call();
  if (!results || !options.benchmark)
    return results;
  auto times = timeCalls(call, options.benchmarkSeconds);
  if (!times)
    return times.takeError();
  size_t count = times->size();
  llvm::outs() << formatv(
      "benchmark: threads={0} compile_ms={1:f1} min_ms={2:f4} median_ms={3:f4} "
      "calls={4}\n",
      executable ? runtime.getThreadCount() : 1, compileTime, times->front(),
      ((*times)[(count - 1) / 2] + (*times)[count / 2]) / 2, count);
  return results;
}

static Error run(const Options &options) {
  if (Error error = checkOptions(options))
    return error;
  Expected<LoadOptions> loadOptions = getLoadOptions(options);
  if (!loadOptions)
    return loadOptions.takeError();

  DialectRegistry registry;
  registerCompilerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  FirstError firstError(&context, options.model);
  FailureOr<LoadedModel> model =
      loadModel(options.model, &context, *loadOptions);
  if (failed(model))
    return firstError.take();
  if (Error error = checkFileCounts(options, model->entry))
    return error;
  Expected<Tensors> inputs = readInputs(options.inputs, model->entry);
  if (!inputs)
    return inputs.takeError();

  Expected<Tensors> results =
      execute(options, model->entry, *inputs, firstError);
  if (!results)
    return results.takeError();
  if (!options.outputs.empty())
    return writeTensorFiles(options.outputs, *results);
  for (auto [index, result] : llvm::enumerate(*results)) {
    llvm::outs() << "result " << index << ": ";
    printSummary(&context, result, llvm::outs());
    llvm::outs() << "\n";
  }
  return Error::success();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // The shared LLVM library has an option of this name, for ThinLTO.
  if (cl::Option *clash = cl::getRegisteredOptions().lookup("threads"))
    clash->removeArgument();
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Runs a model on tensors and images in files\n");
  if (Error error = run(options)) {
    llvm::WithColor::error(llvm::errs(), "tensor-run")
        << toString(std::move(error)) << "\n";
    return 1;
  }
  return 0;
}
