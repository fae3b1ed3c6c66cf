#include "Program.h"

#include "../LongRun.h"

#include "Compiler/Code/ObjectCode.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/InitAll.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <cstring>
#include <random>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

/// Null for integers.
static const llvm::fltSemantics *getSemantics(ElementType type) {
  switch (type) {
  case ElementType::F16:
    return &APFloat::IEEEhalf();
  case ElementType::BF16:
    return &APFloat::BFloat();
  case ElementType::F32:
    return &APFloat::IEEEsingle();
  case ElementType::F64:
    return &APFloat::IEEEdouble();
  default:
    return nullptr;
  }
}

static Tensor makeFromBits(ElementType type, ArrayRef<int64_t> shape,
                           function_ref<uint64_t(int64_t)> getElement) {
  Tensor tensor = llvm::cantFail(Tensor::allocate(type, shape));
  size_t width = getByteWidth(type);
  for (int64_t k : llvm::seq(tensor.getNumElements())) {
    uint64_t bits = getElement(k);
    std::memcpy(tensor.getData() + k * width, &bits, width);
  }
  return tensor;
}

Tensor test::makeFloats(ElementType type, ArrayRef<int64_t> shape,
                        function_ref<double(int64_t)> getValue) {
  return makeFromBits(type, shape, [&](int64_t k) {
    APFloat value(getValue(k));
    bool isRounded = false;
    value.convert(*getSemantics(type), APFloat::rmNearestTiesToEven,
                  &isRounded);
    return value.bitcastToAPInt().getZExtValue();
  });
}

Tensor test::makeRandom(ElementType type, ArrayRef<int64_t> shape) {
  std::mt19937_64 random(llvm::product_of(shape));
  if (getSemantics(type))
    return makeFloats(type, shape, [&](int64_t) {
      return std::ldexp(static_cast<double>(random()), -63) - 1;
    });
  return makeFromBits(type, shape, [&](int64_t) {
    return type == ElementType::I1 ? random() % 2 : random();
  });
}

static uint64_t getBits(const Tensor &tensor, int64_t k) {
  size_t width = getByteWidth(tensor.getElementType());
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.getData() + k * width, width);
  return bits;
}

static testing::AssertionResult
compare(const Tensor &actual, const Tensor &expected, double tolerance) {
  if (actual.describeType() != expected.describeType())
    return testing::AssertionFailure() << "is " << actual.describeType()
                                       << ", not " << expected.describeType();
  const llvm::fltSemantics *semantics = getSemantics(actual.getElementType());
  for (int64_t k : llvm::seq(actual.getNumElements())) {
    uint64_t got = getBits(actual, k);
    uint64_t wanted = getBits(expected, k);
    if (got == wanted)
      continue;
    if (!semantics || tolerance == 0)
      return testing::AssertionFailure()
             << "has bits " << got << " at " << k << ", not " << wanted;
    auto decode = [&](uint64_t bits) {
      return APFloat(*semantics,
                     APInt(APFloat::getSizeInBits(*semantics), bits))
          .convertToDouble();
    };
    double a = decode(got);
    double b = decode(wanted);
    // Far outside `[-1, 1]`, the last bits of an `f32` exceed the tolerance.
    double lastBits = std::isfinite(b) ? std::abs(b) * 0x1p-21 : 0;
    if (std::abs(a - b) <= std::max(tolerance, lastBits) ||
        (std::isnan(a) && std::isnan(b)))
      continue;
    return testing::AssertionFailure()
           << "has " << a << " at " << k << ", not " << b;
  }
  return testing::AssertionSuccess();
}

/// This CPU, or one with narrower vectors whose code runs on it, in turn.
static CpuTarget pickTarget() {
  SmallVector<std::string> cpus{""};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    cpus.emplace_back("x86-64-v3");
  if (__builtin_cpu_supports("avx2"))
    cpus.emplace_back("x86-64-v2");
#endif
  static size_t turn = 0;
  return {"", cpus[turn++ % cpus.size()], ""};
}

/// Without a workspace each temporary has its own guards.
static void skipWorkspace(function_ref<void()> perform,
                          const tracing::Action &action) {
  const auto *pass = dyn_cast<PassExecutionAction>(&action);
  if (!pass || pass->getPass().getArgument() != "tx-plan-workspace")
    perform();
}

Program::Program(StringRef source, ElementType element) {
  DialectRegistry registry;
  registerTxDialects(registry);
  context.appendDialectRegistry(registry);
  std::string text = llvm::join(llvm::split(source, "$T"), getName(element));
  module = parseSourceString<ModuleOp>(text, &context, "m.mlir");
  if (!module)
    return;
  entry = module->lookupSymbol<func::FuncOp>("main");
  auto compile = [&](const CpuTarget &target) {
    FailureOr<ObjectCode> code =
        ObjectCode::compile(entry, Device::Cpu, target);
    ASSERT_TRUE(succeeded(code)) << text;
    executables.push_back(llvm::cantFail(Executable::load(std::move(*code))));
  };
  compile({});
  if (!isLongRun())
    return;
  context.registerActionHandler(skipWorkspace);
  compile(pickTarget());
}

llvm::Expected<SmallVector<Tensor>> Program::run(ArrayRef<Tensor> inputs) {
  if (executables.empty())
    return llvm::createStringError("the program does not compile");
  return executables.front()->run(runtime, toViews(inputs));
}

std::string Program::getError(ArrayRef<Tensor> inputs) {
  return llvm::toString(run(inputs).takeError());
}

llvm::Expected<SmallVector<Tensor>>
Program::runGuarded(const Executable &executable, Edge edge,
                    ArrayRef<Tensor> inputs, ArrayRef<Tensor> outputs) {
  guards.setEdge(edge);
  auto guarded = llvm::map_to_vector(inputs, [&](const Tensor &input) {
    return placeAgainstGuard(input, edge);
  });
  return executable.run(guardedRuntime, toViews(guarded), toViews(outputs));
}

static testing::AssertionResult failOn(ArrayRef<Tensor> inputs) {
  testing::AssertionResult failure = testing::AssertionFailure();
  for (const Tensor &input : inputs)
    failure << input.describeType() << " ";
  return failure << "-> ";
}

testing::AssertionResult Program::givesResults(ArrayRef<Tensor> inputs,
                                               ArrayRef<Tensor> expected,
                                               double tolerance) {
  auto check = [&](llvm::Expected<SmallVector<Tensor>> actual) {
    if (!actual)
      return failOn(inputs) << llvm::toString(actual.takeError());
    for (auto [k, got, wanted] : llvm::enumerate(*actual, expected))
      if (testing::AssertionResult same = compare(got, wanted, tolerance);
          !same)
        return failOn(inputs) << "result " << k << " " << same.message();
    return testing::AssertionSuccess();
  };
  if (testing::AssertionResult same = check(run(inputs)); !same)
    return same;
  for (const auto &executable : executables) {
    for (Edge edge : {Edge::Start, Edge::End}) {
      auto outputs = llvm::map_to_vector(expected, [&](const Tensor &result) {
        return allocateAgainstGuard(result, edge);
      });
      if (testing::AssertionResult same =
              check(runGuarded(*executable, edge, inputs, outputs));
          !same)
        return same;
    }
  }
  if (guards.countLiveBlocks() != 0)
    return failOn(inputs) << "a block was not released";
  return testing::AssertionSuccess();
}

testing::AssertionResult Program::givesError(ArrayRef<Tensor> inputs,
                                             StringRef expected) {
  for (const auto &executable : executables) {
    for (Edge edge : {Edge::Start, Edge::End}) {
      std::string actual =
          llvm::toString(runGuarded(*executable, edge, inputs).takeError());
      if (!StringRef(actual).contains(expected))
        return failOn(inputs)
               << "'" << actual << "', not '" << expected.str() << "'";
    }
  }
  if (guards.countLiveBlocks() != 0)
    return failOn(inputs) << "a block was not released";
  return testing::AssertionSuccess();
}

testing::AssertionResult Program::matchesInterpreter(ArrayRef<Tensor> inputs,
                                                     double tolerance) {
  if (executables.empty())
    return failOn(inputs) << "the program does not compile";
  auto expected = interpret(entry, inputs);
  if (!expected)
    return failOn(inputs) << "interpreter: "
                          << llvm::toString(expected.takeError());
  return givesResults(inputs, *expected, tolerance);
}

testing::AssertionResult
Program::failsLikeInterpreter(ArrayRef<Tensor> inputs) {
  if (executables.empty())
    return failOn(inputs) << "the program does not compile";
  auto expected = interpret(entry, inputs);
  if (expected)
    return failOn(inputs) << "the interpreter does not fail";
  return givesError(inputs, llvm::toString(expected.takeError()));
}

testing::AssertionResult Program::endsLikeInterpreter(ArrayRef<Tensor> inputs,
                                                      double tolerance) {
  if (executables.empty())
    return failOn(inputs) << "the program does not compile";
  auto expected = interpret(entry, inputs);
  if (expected)
    return givesResults(inputs, *expected, tolerance);
  // Of several faults each side may report another, and run out of memory at
  // another op.
  constexpr StringRef kFull = ": out of memory";
  std::string message = llvm::toString(expected.takeError());
  return givesError(inputs, StringRef(message).contains(kFull)
                                ? kFull
                                : StringRef(message).split(": ").first);
}
