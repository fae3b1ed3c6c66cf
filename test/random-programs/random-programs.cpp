// Compares the interpreter with the passes and the compilers on random
// programs, and shrinks those that differ.

#include "Coverage.h"
#include "Generate.h"
#include "Isolate.h"
#include "Planted.h"
#include "Shrink.h"
#include "Tolerances.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/InitAll.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

#include <ctime>
#include <sys/resource.h>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;
namespace cl = llvm::cl;

/// A context never frees a constant, so a process gets only so many programs.
static constexpr uint64_t kSeedsPerProcess = 200;

static cl::OptionCategory category("Options");
static cl::opt<uint64_t> firstSeed("first", cl::desc("The first seed"),
                                   cl::cat(category));
static cl::opt<uint64_t> numSeeds("count", cl::desc("The number of programs"),
                                  cl::init(100), cl::cat(category));
static cl::list<Subject> subjects(
    "compare", cl::CommaSeparated, cl::cat(category),
    cl::desc("What to compare with the interpreter; by default all but cuda"),
    cl::list_init<Subject>({Subject::Canonicalize, Subject::Simplify,
                            Subject::Cpu, Subject::Vulkan}),
    cl::values(clEnumValN(Subject::Canonicalize, "canonicalize", "Bit for bit"),
               clEnumValN(Subject::Simplify, "simplify", "Bit for bit"),
               clEnumValN(Subject::Cpu, "cpu", "This CPU, or an older one"),
               clEnumValN(Subject::Vulkan, "vulkan", "The first device"),
               clEnumValN(Subject::Cuda, "cuda", "The first device")));
static cl::opt<std::string>
    outputFolder("output", cl::cat(category),
                 cl::desc("Shrink each fault into a folder under this one"));
static cl::opt<bool> stopsAtFault("stop", cl::desc("End at the first fault"),
                                  cl::cat(category));
static cl::opt<Planted> planted(
    "plant", cl::desc("Put in a fault, to test this tool"), cl::cat(category),
    cl::values(clEnumValN(Planted::Swap, "swap", "Of a subtraction's operands"),
               clEnumValN(Planted::Rounding, "rounding", "Of a product"),
               clEnumValN(Planted::Crash, "crash", "On a tile")));

namespace {
enum class Job : uint8_t { Compare, Print, Coverage, Tolerances };

/// What a child process has done, and where it is.
struct Tally {
  uint64_t seed;
  /// None while the program is generated.
  std::optional<Subject> subject;
  uint64_t calls;
  uint64_t passed[kNumSubjects];
  std::clock_t time[kNumSubjects];
};
} // namespace

static cl::opt<Job> job(
    cl::desc("In place of comparing:"), cl::cat(category),
    cl::values(clEnumValN(Job::Print, "print", "Print the programs"),
               clEnumValN(Job::Coverage, "coverage",
                          "Fail unless the programs use all of the dialect"),
               clEnumValN(Job::Tolerances, "tolerances",
                          "Print the errors that ops are allowed")));

static std::optional<Fault> compareOne(Comparer &comparer,
                                       const Program &program, Subject subject,
                                       uint64_t seed) {
  std::optional<Program> changed =
      planted == Planted::Nothing ? program.clone() : plant(program, planted);
  if (!changed)
    return std::nullopt;
  return comparer.compare(program, *changed, subject, chooseCpu(seed));
}

/// Goes on from the tally's seed to `end`, or to a fault.
static std::optional<Fault> compareRange(MLIRContext &context, Tally &tally,
                                         uint64_t end) {
  Comparer comparer(context);
  for (; tally.seed < end; ++tally.seed) {
    restartTimeLimit();
    tally.subject.reset();
    Program program = generate(context, tally.seed);
    tally.calls += program.calls.size();
    for (Subject subject : subjects) {
      tally.subject = subject;
      std::clock_t start = std::clock();
      if (auto fault = compareOne(comparer, program, subject, tally.seed))
        return fault;
      ++tally.passed[static_cast<size_t>(subject)];
      tally.time[static_cast<size_t>(subject)] += std::clock() - start;
    }
  }
  return std::nullopt;
}

static void report(MLIRContext &context, const Tally &tally, Fault fault) {
  std::string place =
      tally.subject ? getName(*tally.subject).str() : "generate";
  if (tally.subject == Subject::Cpu && !chooseCpu(tally.seed).empty())
    place += " " + chooseCpu(tally.seed).str();
  auto describe = [&] {
    return llvm::formatv("seed {}, {}: {}", tally.seed, place, fault.message)
        .str();
  };
  llvm::outs() << describe() << "\n";
  if (outputFolder.empty() || !tally.subject ||
      fault.kind == Fault::Kind::DeviceLimit)
    return;

  Program small = shrink(context, tally.seed, [&](const Program &candidate) {
    std::optional<Fault> found = runIsolated([&] {
      Comparer comparer(context);
      return compareOne(comparer, candidate, *tally.subject, tally.seed);
    });
    if (!found || found->kind != fault.kind)
      return false;
    fault = *found;
    return true;
  });
  std::string folder = outputFolder + "/" + std::to_string(tally.seed);
  llvm::ExitOnError()(small.save(folder, describe()));
  llvm::outs() << "  shrunk into " << folder << "\n";
}

static void printTally(const Tally &tally, uint64_t numFaults) {
  llvm::outs() << llvm::formatv("seeds {} to {}: {} calls, {} faults; passed",
                                firstSeed.getValue(), tally.seed - 1,
                                tally.calls, numFaults);
  for (Subject subject : subjects) {
    auto k = static_cast<size_t>(subject);
    llvm::outs() << llvm::formatv(" {} {} ({:f1} s)", getName(subject),
                                  tally.passed[k],
                                  1.0 * tally.time[k] / CLOCKS_PER_SEC);
  }
  llvm::outs() << "\n";
}

static bool compareAll(MLIRContext &context) {
  Tally &tally = *new (allocateShared(sizeof(Tally))) Tally();
  tally.seed = firstSeed;
  uint64_t numFaults = 0;
  for (uint64_t end = firstSeed + numSeeds; tally.seed < end;) {
    uint64_t stop = std::min(end, tally.seed + kSeedsPerProcess);
    if (std::optional<Fault> fault =
            runIsolated([&] { return compareRange(context, tally, stop); })) {
      report(context, tally, *fault);
      numFaults += fault->kind != Fault::Kind::DeviceLimit;
      ++tally.seed;
    }
    printTally(tally, numFaults);
    if (numFaults > 0 && stopsAtFault)
      break;
  }
  return numFaults == 0;
}

static bool checkCoverage(MLIRContext &context) {
  Coverage coverage(context);
  for (uint64_t k = 0; k < numSeeds && !coverage.getMissing().empty(); ++k)
    coverage.add(generate(context, firstSeed + k));
  for (StringRef item : coverage.getMissing())
    llvm::outs() << "never generated: " << item << "\n";
  return coverage.getMissing().empty();
}

static void printTolerances() {
  using enum ElementType;
  for (const OpClass &opClass :
       {kPowClass, kFunctionClass, kSumClass, kBlendClass})
    for (ElementType type : {F16, BF16, F32, F64})
      llvm::outs() << opClass.name << " " << tx::getName(type)
                   << llvm::format(" %a %a\n", opClass.get(type).relative,
                                   opClass.get(type).absolute);
}

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Compares the interpreter with the passes and "
                              "the compilers on random programs\n");
  // A child would print again what the buffer holds.
  llvm::outs().SetUnbuffered();
  // Shrinking a crash repeats it many times.
  rlimit noCoreFiles = {};
  setrlimit(RLIMIT_CORE, &noCoreFiles);
  // Each kernel is new and runs once, so lavapipe should only compile quickly.
  setenv("MESA_SHADER_CACHE_DISABLE", "true", /*overwrite=*/0);
  setenv("GALLIVM_PERF", "nopt", /*overwrite=*/0);
  setenv("LP_NATIVE_VECTOR_WIDTH", "128", /*overwrite=*/0);
  setenv("LP_NUM_THREADS", "0", /*overwrite=*/0);

  DialectRegistry registry;
  registerTxDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<TxDialect, func::FuncDialect, scf::SCFDialect>();
  switch (job.getValue()) {
  case Job::Compare:
    return compareAll(context) ? 0 : 1;
  case Job::Coverage:
    return checkCoverage(context) ? 0 : 1;
  case Job::Print:
    for (uint64_t k = 0; k < numSeeds; ++k)
      llvm::outs() << "// seed " << firstSeed + k << "\n"
                   << generate(context, firstSeed + k).getFunction() << "\n";
    return 0;
  case Job::Tolerances:
    printTolerances();
    return 0;
  }
}
