#include "Program.h"

#include "mlir/Parser/Parser.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/InitAll.h"
#include "tensor-opt/Interpreter/Interpreter.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <sys/mman.h>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static Tensor placeWithProtection(const Tensor &tensor, Edge edge,
                                  int protection) {
  size_t page = llvm::sys::Process::getPageSizeEstimate();
  size_t bytes = tensor.getNumBytes();
  size_t usable = llvm::alignTo(bytes, page);
  size_t total = usable + 2 * page;
  void *mapping =
      mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    llvm::reportFatalInternalError("cannot map pages");

  std::byte *first = static_cast<std::byte *>(mapping) + page;
  std::byte *data = edge == Edge::Start ? first : first + usable - bytes;
  EXPECT_EQ(mprotect(first, usable, PROT_READ | PROT_WRITE), 0);
  std::copy_n(tensor.getData(), bytes, data);
  EXPECT_EQ(mprotect(first, usable, protection), 0);
  return {tensor.getElementType(), tensor.getShape(),
          std::shared_ptr<void>(
              data, [mapping, total](void *) { munmap(mapping, total); })};
}

Tensor test::placeAgainstGuard(const Tensor &tensor, Edge edge) {
  return placeWithProtection(tensor, edge, PROT_READ);
}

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

Tensor test::makeRandom(ElementType type, ArrayRef<int64_t> shape) {
  Tensor tensor = llvm::cantFail(Tensor::allocate(type, shape));
  std::mt19937_64 random(tensor.getNumElements());
  size_t width = getByteWidth(type);
  for (int64_t k : llvm::seq(tensor.getNumElements())) {
    uint64_t bits = type == ElementType::I1 ? random() % 2 : random();
    if (const llvm::fltSemantics *semantics = getSemantics(type)) {
      APFloat value(std::ldexp(static_cast<double>(bits), -63) - 1);
      bool isRounded = false;
      value.convert(*semantics, APFloat::rmNearestTiesToEven, &isRounded);
      bits = value.bitcastToAPInt().getZExtValue();
    }
    std::memcpy(tensor.getData() + k * width, &bits, width);
  }
  return tensor;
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
    if (std::abs(a - b) <= tolerance || (std::isnan(a) && std::isnan(b)))
      continue;
    return testing::AssertionFailure()
           << "has " << a << " at " << k << ", not " << b;
  }
  return testing::AssertionSuccess();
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
  if (auto compiled = Executable::compile(entry); succeeded(compiled))
    executable = std::move(*compiled);
}

llvm::Expected<SmallVector<Tensor>> Program::run(ArrayRef<Tensor> inputs) {
  if (!executable)
    return llvm::createStringError("the program does not compile");
  return executable->run(runtime, toViews(inputs));
}

std::string Program::getError(ArrayRef<Tensor> inputs) {
  return llvm::toString(run(inputs).takeError());
}

testing::AssertionResult Program::matchesInterpreter(ArrayRef<Tensor> inputs,
                                                     double tolerance) {
  auto fail = [&] {
    testing::AssertionResult failure = testing::AssertionFailure();
    for (const Tensor &input : inputs)
      failure << input.describeType() << " ";
    return failure << "-> ";
  };
  auto allocated = run(inputs);
  if (!allocated)
    return fail() << llvm::toString(allocated.takeError());
  auto expected = interpret(entry, inputs);
  if (!expected)
    return fail() << "interpreter: " << llvm::toString(expected.takeError());

  SmallVector<SmallVector<Tensor>> runs{*allocated};
  for (Edge edge : {Edge::Start, Edge::End}) {
    auto guarded = llvm::map_to_vector(inputs, [&](const Tensor &input) {
      return placeAgainstGuard(input, edge);
    });
    runs.push_back(llvm::map_to_vector(*expected, [&](const Tensor &result) {
      return placeWithProtection(
          makeRandom(result.getElementType(), result.getShape()), edge,
          PROT_READ | PROT_WRITE);
    }));
    if (llvm::Error error =
            executable->run(runtime, toViews(guarded), toViews(runs.back()))
                .takeError())
      return fail() << llvm::toString(std::move(error));
  }
  for (ArrayRef<Tensor> actual : runs) {
    for (auto [k, got, wanted] : llvm::enumerate(actual, *expected))
      if (testing::AssertionResult same = compare(got, wanted, tolerance);
          !same)
        return fail() << "result " << k << " " << same.message();
  }
  return testing::AssertionSuccess();
}
