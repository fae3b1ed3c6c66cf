// Compiles kernels for the host, and runs their threads one at a time.

#include "Module.h"
#include "Translator.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"

#include <algorithm>
#include <numeric>
#include <random>

using llvm::StringRef;
namespace orc = llvm::orc;

namespace mlir::tx::cuda_double {

static orc::LLJIT &getJit() {
  static orc::LLJIT *jit = [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    auto machine = cantFail(orc::JITTargetMachineBuilder::detectHost());
    machine.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
    machine.getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
    auto made = cantFail(
        orc::LLJITBuilder().setJITTargetMachineBuilder(machine).create());
    // For the roundings and conversions that the CPU lacks.
    for (const char *library : {"libm.so.6", "libgcc_s.so.1"})
      made->getMainJITDylib().addGenerator(
          cantFail(orc::DynamicLibrarySearchGenerator::Load(library, 0)));
    return made.release();
  }();
  return *jit;
}

/// Visits 0 to `count` - 1 from a random start, by a random step, until `visit`
/// returns false.
template <typename Visit>
static bool visitShuffled(uint64_t count, Visit visit) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  static std::minstd_rand random;
  uint64_t index = random() % count, step;
  do
    step = random() % count;
  while (std::gcd(step, count) != 1);
  for (uint64_t i = 0; i < count; ++i) {
    if (!visit(index))
      return false;
    index += step;
    index -= index >= count ? count : 0;
  }
  return true;
}

namespace {
/// Runs blocks. Each thread goes on to the next barrier before another moves,
/// so a value that no barrier orders is soon read at the wrong time.
class BlockRunner : public ptx::Thread {
public:
  BlockRunner(const ptx::Program &program, const Launch &launch, Memory &memory,
              ptx::ThreadFunction *function)
      : ptx::Thread{
            resolveAccess, launch.parameters.data(), 0, launch.threads, 0,
            launch.blocks},
        program(program), launch(launch), memory(memory), function(function),
        variables(program.variables.size()) {
    if (llvm::any_of(launch.kernel->instructions, [](const auto &instruction) {
          return instruction.opcode.starts_with("bar");
        }))
      stride = launch.kernel->registers.size();
    registers.assign(stride * count + launch.kernel->registers.size(), -1);
  }

  bool run(uint32_t number) {
    block = number;
    for (std::string &variable : variables)
      variable.clear();
    for (int32_t stop = ptx::kStart; stop != ptx::kFinished;) {
      int32_t common = ptx::kStart;
      if (!visitShuffled(count, [&](uint32_t thread) {
            index = thread;
            int32_t next = function(this, &registers[index * stride], stop);
            if (next == ptx::kFaulted)
              return fail("traps");
            if (common != ptx::kStart && next != common)
              return fail("does not reach the same barrier as the others");
            common = next;
            return true;
          }))
        return false;
      stop = common;
    }
    return true;
  }

  std::string error;

private:
  bool fail(const llvm::Twine &message) {
    if (error.empty())
      error = llvm::formatv("{0}: thread {1} of block {2} {3}",
                            launch.kernel->name, index, block, message.str());
    return false;
  }

  static char *resolveAccess(ptx::Thread *thread, uint64_t address,
                             uint32_t bytes, uint32_t spaceNumber) {
    auto *self = static_cast<BlockRunner *>(thread);
    auto space = static_cast<ptx::Space>(spaceNumber);
    bool isAligned = !(address & (bytes - 1));
    if (isAligned &&
        (space == ptx::Space::Global || space == ptx::Space::Generic))
      if (char *data =
              self->memory.resolve(address, bytes, self->launch.device))
        return data;
    if (isAligned)
      if (char *data = self->resolveVariable(address, bytes, space))
        return data;
    self->fail(llvm::formatv(
        "touches {0} bytes at {1:x}, which {2}", bytes, address,
        isAligned ? "are out of bounds or underaligned" : "are misaligned"));
    return nullptr;
  }

  char *resolveVariable(uint64_t address, uint32_t bytes, ptx::Space space) {
    uint64_t number = (address >> ptx::kVariableShift) - 1;
    uint64_t offset = address % (1 << ptx::kVariableShift);
    if (number >= variables.size())
      return nullptr;
    const ptx::Variable &variable = program.variables[number];
    size_t size = variable.bytes.size();
    if (offset + bytes > size || bytes > variable.alignment ||
        (space != ptx::Space::Generic && space != variable.space))
      return nullptr;
    bool isLocal = variable.space == ptx::Space::Local;
    std::string &data = variables[number];
    if (data.empty() && (isLocal || variable.space == ptx::Space::Shared))
      data.assign(isLocal ? size * count : size, kPoison);
    else if (data.empty())
      data = variable.bytes;
    return &data[(isLocal ? size * index : 0) + offset];
  }

  const ptx::Program &program;
  const Launch &launch;
  Memory &memory;
  ptx::ThreadFunction *function;
  /// Without barriers, the threads take turns with one set of registers.
  size_t stride = 0;
  std::vector<uint64_t> registers;
  /// Each is empty until the block touches it.
  std::vector<std::string> variables;
};
} // namespace

Module::Module(StringRef text)
    : text(text), code(getJit().getMainJITDylib().createResourceTracker()) {}

Module::~Module() { cantFail(code->remove()); }

std::string Module::getSymbol(const ptx::Kernel &kernel) const {
  return llvm::formatv("{0}.{1}", kernel.name, this);
}

llvm::Expected<std::unique_ptr<Module>> Module::load(StringRef text) {
  std::unique_ptr<Module> loaded(new Module(text));
  if (llvm::Error error = ptx::parse(loaded->text).moveInto(loaded->program))
    return error;
  orc::ThreadSafeContext shared(std::make_unique<llvm::LLVMContext>());
  for (const ptx::Kernel &kernel : loaded->program.kernels) {
    auto module = shared.withContextDo([](llvm::LLVMContext *context) {
      return std::make_unique<llvm::Module>("", *context);
    });
    if (llvm::Error error = ptx::Translator(loaded->program, kernel, *module)
                                .translate(loaded->getSymbol(kernel)))
      return error;
    if (llvm::Error error =
            getJit().addIRModule(loaded->code, {std::move(module), shared}))
      return error;
  }
  return loaded;
}

llvm::Error Module::run(const Launch &launch, Memory &memory) const {
  auto address = getJit().lookup(getSymbol(*launch.kernel));
  if (!address)
    return address.takeError();
  BlockRunner runner(program, launch, memory,
                     address->toPtr<ptx::ThreadFunction>());
  if (visitShuffled(launch.blocks,
                    [&](uint32_t block) { return runner.run(block); }))
    return llvm::Error::success();
  return llvm::createStringError(runner.error);
}

} // namespace mlir::tx::cuda_double
