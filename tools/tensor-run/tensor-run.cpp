// Runs a model on tensors and images in files.

#include "ModelFlags.h"
#include "Report.h"
#include "Support/Escape.h"
#include "Tools.h"

#include "tensor-opt/Compiler/Model.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/IO/TensorFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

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
struct Options {
  cl::OptionCategory category{"tensor-run options"};
  ModelFlags flags{category, "<model: .mlir, .mlirbc, .onnx, .pb or .so>",
                   "What runs the model: cpu (default), cuda[:N], vulkan[:N] "
                   "or interpreter"};
  cl::list<std::string> inputs{
      "input", cl::value_desc("file"),
      cl::desc("A .npy, PNG or JPEG file for each input, in order"),
      cl::cat(category)};
  cl::list<std::string> outputs{
      "output", cl::value_desc("file"),
      cl::desc("Likewise for each result; without any, prints a summary"),
      cl::cat(category)};
  cl::opt<bool> benchmark{"benchmark",
                          cl::desc("Times the compilation and repeated calls"),
                          cl::cat(category)};
  cl::opt<bool> profile{"profile",
                        cl::desc("Times each kernel over repeated calls"),
                        cl::cat(category)};
  cl::opt<double> benchmarkSeconds{
      "benchmark-seconds", cl::value_desc("seconds"), cl::init(1),
      cl::desc(
          "How long --benchmark and --profile repeat the call (default: 1)"),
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

static constexpr size_t kMaxTimedCalls = 1'000'000;

static Error checkOptions(const Options &options) {
  if (Error error = options.flags.checkThreads())
    return error;
  if (!std::isfinite(options.benchmarkSeconds) || options.benchmarkSeconds < 0)
    return createStringError("--benchmark-seconds is %g, which is no duration",
                             options.benchmarkSeconds.getValue());
  return checkOutputPaths(options.outputs);
}

/// Reads `--device`, such as `cuda:1`.
static Expected<Device> getDevice(StringRef text, TxPlacement &placement) {
  auto [name, ordinal] = text.split(':');
  if (name != text &&
      (ordinal.getAsInteger(10, placement.ordinal) || placement.ordinal < 0))
    return createStringError("--device " + text +
                             ": expected a GPU's number after the colon");
  return parseDevice(name);
}

/// A file that is named as a source is never run as machine code.
static bool isLibrary(StringRef path) {
  if (findSourceFormat(path))
    return false;
  llvm::file_magic magic;
  return path.ends_with_insensitive(".so") ||
         (llvm::sys::fs::is_regular_file(path) &&
          !llvm::identify_magic(path, magic) &&
          magic == llvm::file_magic::elf_shared_object);
}

static Expected<std::unique_ptr<Model>> loadLibrary(const Options &options,
                                                    Device device) {
  const ModelFlags &flags = options.flags;
  if (Error error = flags.checkUnused())
    return error;
  if (options.profile)
    return createStringError(
        flags.model +
        ": is compiled already, but --profile needs the model's source");
  auto model = Model::load(flags.model, flags.threads);
  if (model && flags.device.getNumOccurrences() &&
      (*model)->getDevice() != device)
    return createStringError(flags.model + ": is compiled for " +
                             getName((*model)->getDevice()) + ", not for " +
                             getName(device));
  return model;
}

/// Restarts `watch` once the files are read.
static Expected<std::unique_ptr<Model>>
compileSource(const Options &options, Device device, Stopwatch &watch) {
  ModelOptions settings;
  settings.device = device;
  settings.isProfiled = options.profile;
  if (Error error = options.flags.apply(settings))
    return error;
  Expected<Source> source = Source::read(options.flags.model);
  if (!source)
    return source.takeError();
  watch = {};
  return Model::compile(std::move(*source), std::move(settings));
}

static Expected<Tensors> readInputs(const Options &options,
                                    ArrayRef<ValueInfo> infos) {
  if (options.inputs.size() != infos.size()) {
    auto names = llvm::map_range(
        infos, [](const ValueInfo &info) { return escape(info.name); });
    return createStringError(
        formatv("{0}: expected {1} --input, for [{2}], but got {3}",
                options.flags.model.getValue(), infos.size(),
                llvm::join(names, ", "), options.inputs.size()));
  }
  Tensors inputs;
  for (auto [path, info] : llvm::zip_equal(options.inputs, infos)) {
    ImageTarget target;
    target.elementType = info.elementType;
    if (info.shape)
      target.shape.assign(*info.shape);
    Expected<Tensor> input = readTensorFile(path, target);
    if (!input)
      return input.takeError();
    if (Error error = checkInput(info, *input))
      return createStringError(
          path + ": " + toString(std::move(error)) +
          (isImageFile(path) ? "; an image is integers with channels last, so "
                               "for other inputs save a .npy"
                             : ""));
    inputs.push_back(*input);
  }
  return inputs;
}

/// The sorted times of whole calls, each of which allocates its results and
/// drops them.
static Expected<std::vector<double>> timeCalls(function_ref<Error()> call,
                                               double seconds) {
  std::vector<double> times;
  Stopwatch total;
  do {
    Stopwatch watch;
    if (Error error = call())
      return error;
    times.push_back(watch.getMilliseconds());
  } while (total.getMilliseconds() < 1000 * seconds &&
           times.size() < kMaxTimedCalls);
  llvm::sort(times);
  return times;
}

static Error benchmark(Model &model, ArrayRef<TxTensor> inputs,
                       const TxPlacement &placement, double seconds,
                       double compileTime) {
  auto times = timeCalls(
      [&] { return model.run(inputs, placement).takeError(); }, seconds);
  if (!times)
    return times.takeError();
  size_t count = times->size();
  llvm::outs() << formatv(
      "benchmark: threads={0} compile_ms={1:f1} min_ms={2:f4} median_ms={3:f4} "
      "calls={4}\n",
      model.getThreadCount(), compileTime, times->front(),
      ((*times)[(count - 1) / 2] + (*times)[count / 2]) / 2, count);
  return Error::success();
}

static Error profile(Model &model, ArrayRef<TxTensor> inputs,
                     const TxPlacement &placement, double seconds) {
  Profile kernels;
  auto call = [&] { return model.run(inputs, placement).takeError(); };
  auto times = timeCalls([&] { return kernels.record(call); }, seconds);
  if (!times)
    return times.takeError();
  printProfile(kernels, times->size(), llvm::outs());
  return Error::success();
}

static Expected<Tensors> execute(const Options &options) {
  TxPlacement placement = {};
  Expected<Device> device = getDevice(options.flags.device, placement);
  if (!device)
    return device.takeError();
  Stopwatch compiling;
  std::unique_ptr<Model> model;
  if (Error error = (isLibrary(options.flags.model)
                         ? loadLibrary(options, *device)
                         : compileSource(options, *device, compiling))
                        .moveInto(model))
    return error;
  double compileTime = compiling.getMilliseconds();
  Expected<Tensors> tensors = readInputs(options, model->getInputs());
  if (!tensors)
    return tensors;
  auto inputs = toViews(*tensors);

  Stopwatch specializing;
  Expected<size_t> resultCount = model->prepare(inputs, placement);
  if (!resultCount)
    return resultCount.takeError();
  compileTime += specializing.getMilliseconds();
  if (!options.outputs.empty() && options.outputs.size() != *resultCount)
    return createStringError(formatv(
        "{0}: expected {1} --output, one for each result, but got {2}",
        options.flags.model.getValue(), *resultCount, options.outputs.size()));

  // This call also warms up the timed ones.
  Expected<Tensors> results = model->run(inputs, placement);
  if (results && options.benchmark)
    if (Error error = benchmark(*model, inputs, placement,
                                options.benchmarkSeconds, compileTime))
      return error;
  if (results && options.profile)
    if (Error error =
            profile(*model, inputs, placement, options.benchmarkSeconds))
      return error;
  return results;
}

static Error run(const Options &options) {
  if (Error error = checkOptions(options))
    return error;
  Expected<Tensors> results = execute(options);
  if (!results)
    return results.takeError();
  if (!options.outputs.empty())
    return writeTensorFiles(options.outputs, *results);
  for (auto [index, result] : llvm::enumerate(*results)) {
    llvm::outs() << "result " << index << ": ";
    printSummary(result, llvm::outs());
    llvm::outs() << "\n";
  }
  return Error::success();
}

int tx::tensorRunMain(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Runs a model on tensors and images in files\n");
  return finishTool("tensor-run", run(options));
}
