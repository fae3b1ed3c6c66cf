// Compares a program with what passes and compilers make of it.

#include "Comparer.h"

#include "Compiler/Code/ObjectCode.h"
#include "Elements.h"
#include "Predict.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

using enum Fault::Kind;

StringRef test::getName(Subject subject) {
  constexpr StringLiteral kNames[kNumSubjects] = {"canonicalize", "simplify",
                                                  "cpu", "vulkan", "cuda"};
  return kNames[static_cast<size_t>(subject)];
}

StringRef test::chooseCpu(uint64_t seed) {
  static const bool runsOlderCode = [] {
    llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
    return features.lookup("avx2") && features.lookup("fma");
  }();
  constexpr StringLiteral kCpus[] = {"", "x86-64-v3", "", "x86-64-v2",
                                     "", "x86-64-v3", "", "x86-64"};
  return runsOlderCode ? kCpus[seed % std::size(kCpus)] : kCpus[0];
}

static std::optional<std::string> findOtherBits(const Tensor &actual,
                                                const Tensor &expected) {
  if (std::optional<std::string> mismatch =
          Estimate{expected}.findMismatch(actual))
    return mismatch;
  for (int64_t k : llvm::seq(actual.getNumElements()))
    if (getBits(actual, k) != getBits(expected, k))
      return llvm::formatv("has the NaN {:x} at element {}, not {:x}",
                           getBits(actual, k), k, getBits(expected, k));
  return std::nullopt;
}

static Fault blameResult(size_t number, StringRef mismatch) {
  return {WrongValue, llvm::formatv("result {} {}", number, mismatch)};
}

Comparer::Comparer(MLIRContext &context)
    : canonicalize(&context), simplify(&context),
      handler(&context, [this](Diagnostic &next) {
        if (diagnostic.empty() &&
            next.getSeverity() == DiagnosticSeverity::Error)
          diagnostic = next.str();
      }) {
  canonicalize.addPass(createCanonicalizerPass());
  simplify.addPass(createSimplifyPass());
}

std::optional<Fault> Comparer::compareRewritten(const Program &original,
                                                const Program &changed,
                                                PassManager &passes) {
  Program rewritten = changed.clone();
  if (failed(passes.run(*rewritten.module)))
    return Fault{CompileError, diagnostic};
  for (const Tensors &inputs : original.calls) {
    Tensors expected =
        llvm::cantFail(interpret(original.getFunction(), inputs));
    llvm::Expected<Tensors> actual = interpret(rewritten.getFunction(), inputs);
    if (!actual)
      return Fault{RunError, toString(actual.takeError())};
    for (auto [k, got, wanted] : llvm::enumerate(*actual, expected))
      if (std::optional<std::string> mismatch = findOtherBits(got, wanted))
        return blameResult(k, *mismatch);
  }
  return std::nullopt;
}

static Tensor duplicate(const Tensor &tensor) {
  Tensor copy = llvm::cantFail(
      Tensor::allocate(tensor.getElementType(), tensor.getShape()));
  std::copy_n(tensor.getData(), tensor.getNumBytes(), copy.getData());
  return copy;
}

static std::optional<Fault> compareCall(const Executable &executable,
                                        runtime::Runtime &runtime,
                                        func::FuncOp function,
                                        ArrayRef<Tensor> inputs) {
  auto copies = llvm::map_to_vector<4>(inputs, duplicate);
  llvm::Expected<Tensors> actual = executable.run(runtime, toViews(copies));
  if (!actual) {
    std::string message = toString(actual.takeError());
    bool isLimit = StringRef(message).contains("65,535 iterations");
    return Fault{isLimit ? DeviceLimit : RunError, message};
  }
  for (auto [k, after, before] : llvm::enumerate(copies, inputs))
    if (findOtherBits(after, before))
      return Fault{WrongValue, llvm::formatv("input {} is overwritten", k)};
  SmallVector<Estimate> expected = predict(function, inputs).value();
  for (auto [k, got, estimate] : llvm::enumerate(*actual, expected))
    if (std::optional<std::string> mismatch = estimate.findMismatch(got))
      return blameResult(k, *mismatch);
  return std::nullopt;
}

std::optional<Fault> Comparer::compareCompiled(const Program &original,
                                               const Program &changed,
                                               Device device, StringRef cpu) {
  FailureOr<ObjectCode> code =
      ObjectCode::compile(changed.getFunction(), device, {"", cpu.str(), ""});
  if (failed(code))
    return Fault{CompileError, diagnostic};
  auto executable = Executable::load(std::move(*code));
  if (!executable)
    return Fault{CompileError, toString(executable.takeError())};
  for (const Tensors &inputs : original.calls)
    if (std::optional<Fault> fault =
            compareCall(**executable, runtime, original.getFunction(), inputs))
      return fault;
  // Several, since not every program launches a kernel.
  constexpr size_t kMaxGpuUsers = 8;
  if (device != Device::Cpu && gpuUsers.size() < kMaxGpuUsers)
    gpuUsers.push_back(std::move(*executable));
  return std::nullopt;
}

std::optional<Fault> Comparer::compare(const Program &original,
                                       const Program &changed, Subject subject,
                                       StringRef cpu) {
  diagnostic.clear();
  switch (subject) {
  case Subject::Canonicalize:
    return compareRewritten(original, changed, canonicalize);
  case Subject::Simplify:
    return compareRewritten(original, changed, simplify);
  case Subject::Cpu:
    return compareCompiled(original, changed, Device::Cpu, cpu);
  case Subject::Vulkan:
    return compareCompiled(original, changed, Device::Vulkan, "");
  case Subject::Cuda:
    return compareCompiled(original, changed, Device::Cuda, "");
  }
  llvm_unreachable("unknown subject");
}
