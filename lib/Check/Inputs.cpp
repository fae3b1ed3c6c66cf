// Makes up inputs on which a function succeeds.
//
// Only the engine comes from <random>: its distributions differ between
// standard libraries, and a seed must mean the same everywhere.

#include "Inputs.h"

#include "mlir/IR/TypeUtilities.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"
#include "llvm/ADT/STLExtras.h"

#include <array>
#include <limits>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::check;

static constexpr int64_t kMaxElements = 1 << 22;

/// Most dynamic sizes take one of these in turn, since many must be equal.
static constexpr std::array<int64_t, 8> kCommonSizes = {3, 2, 0, 1, 4, 5, 6, 7};

/// The search leaves a dead end after this many steps without progress.
static constexpr int64_t kMaxRetries = 100;

bool tx::check::isTooLarge(ArrayRef<int64_t> shape) {
  Shape sizes;
  for (int64_t size : shape)
    sizes.push_back(std::max<int64_t>(size, 1));
  return (saturatingProduct(sizes) > kMaxElements).is(true);
}

bool tx::check::canMakeInput(Type type) {
  return getElementType(type) && !isa<UnrankedTensorType>(type);
}

namespace {

/// Fills one tensor, in a style that the seed picks.
class Filler {
public:
  Filler(const Tensor &tensor, uint64_t seed) : tensor(tensor), random(seed) {}

  void fillIntegers();
  void fillFloats(FloatType type);

private:
  int64_t below(int64_t bound) { return random() % bound; }

  /// 0 to `count` - 1 in some order.
  SmallVector<int64_t> drawPermutation(int64_t count) {
    auto permutation = llvm::to_vector(llvm::seq(count));
    llvm::shuffle(permutation.begin(), permutation.end(), random);
    return permutation;
  }

  const Tensor &tensor;
  std::minstd_rand random;
};

} // namespace

/// Stores the low bits of `bits`.
static void store(const Tensor &tensor, int64_t index, uint64_t bits) {
  if (tensor.getElementType() == ElementType::I1)
    bits &= 1;
  switch (getByteWidth(tensor.getElementType())) {
  case 1:
    tensor.getElements<uint8_t>()[index] = bits;
    break;
  case 2:
    tensor.getElements<uint16_t>()[index] = bits;
    break;
  case 4:
    tensor.getElements<uint32_t>()[index] = bits;
    break;
  default:
    tensor.getElements<uint64_t>()[index] = bits;
  }
}

void Filler::fillIntegers() {
  uint64_t sign = uint64_t(1)
                  << (8 * getByteWidth(tensor.getElementType()) - 1);
  const std::array<uint64_t, 6> extremes = {0,    1,        ~uint64_t(0),
                                            sign, sign - 1, sign / 2 + 1};
  int64_t style = below(6), bound = 1 + below(4);
  for (auto [index, distinct] :
       llvm::enumerate(drawPermutation(tensor.getNumElements()))) {
    // Permutations, indices, indices from the end, extremes, and any bits.
    store(tensor, index,
          style <= 1   ? distinct
          : style == 2 ? below(bound)
          : style == 3 ? below(2 * bound) - bound
          : style == 4 ? extremes[below(extremes.size())]
                       : random() * 0x9E3779B97F4A7C15);
  }
}

void Filler::fillFloats(FloatType type) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  const std::array<APFloat, 7> specials = {
      APFloat::getQNaN(semantics),       APFloat::getInf(semantics),
      APFloat::getInf(semantics, true),  APFloat::getZero(semantics),
      APFloat::getZero(semantics, true), APFloat::getLargest(semantics),
      APFloat::getSmallest(semantics)};
  int64_t count = tensor.getNumElements(), style = below(5);
  for (auto [index, distinct] : llvm::enumerate(drawPermutation(count))) {
    // Coordinates that hit pixels and ties, or else distinct values that round.
    APFloat value(style == 0   ? 0.25 * below(5)
                  : style == 1 ? 0.125 * (below(21) - 10)
                               : (distinct - 0.5 * count + 0.3) * 0.7);
    bool inexact = false;
    value.convert(semantics, APFloat::rmNearestTiesToEven, &inexact);
    if (style >= 3 && below(3) == 0)
      value = specials[below(specials.size())];
    store(tensor, index, value.bitcastToAPInt().getZExtValue());
  }
}

InputSearch::InputSearch(func::FuncOp function, uint64_t seed)
    : types(function.getArgumentTypes()), random(seed) {
  auto addSizes = [&](TypeRange types) {
    for (Type type : types)
      if (auto tensor = dyn_cast<RankedTensorType>(type))
        llvm::copy_if(tensor.getShape(), std::back_inserter(staticSizes),
                      ShapedType::isStatic);
  };
  addSizes(types);
  for (Operation &op : function.front())
    addSizes(op.getResultTypes());

  for (Type type : types) {
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      choices.append(tensor.getNumDynamicDims(), {Choice::Size});
    choices.push_back(
        {type.isIntOrIndex() ? Choice::Integer : Choice::Filling});
  }
  restart();
}

int64_t InputSearch::draw(Choice::Kind kind) {
  if (kind == Choice::Filling)
    return random() >> 1;
  auto drawSmall = [&]() -> int64_t {
    return staticSizes.empty() || random() % 2
               ? random() % 7
               : staticSizes[random() % staticSizes.size()];
  };
  uint64_t style = random() % 16;
  if (kind == Choice::Integer && style < 3)
    return -1 - drawSmall();
  if (kind == Choice::Integer && style == 3)
    return random() % 2 ? std::numeric_limits<int64_t>::min()
                        : std::numeric_limits<int64_t>::max();
  // For reshapes and slices, which need a product or some room.
  if (style == 4)
    return random() % 25;
  if (style == 5) {
    int64_t factor = 2 + random() % 3;
    return drawSmall() * factor;
  }
  return drawSmall();
}

void InputSearch::restart() {
  int64_t common = kCommonSizes[restarts % kCommonSizes.size()];
  // The first round has all sizes equal, and later ones fewer and fewer.
  uint64_t round = restarts++ / kCommonSizes.size();
  for (Choice &choice : choices)
    choice.value = choice.kind != Choice::Filling && random() % (round + 1) == 0
                       ? common
                       : draw(choice.kind);
  bestOpsDone = -1;
  retries = 0;
}

void InputSearch::retry(int64_t opsDone) {
  retries = opsDone > bestOpsDone ? 0 : retries + 1;
  if (choices.empty() || retries == kMaxRetries)
    return restart();
  if (opsDone >= bestOpsDone) {
    best = choices;
    bestOpsDone = opsDone;
  }
  choices = best;
  Choice &choice = choices[random() % choices.size()];
  const Choice &other = choices[random() % choices.size()];
  bool copies = choice.kind != Choice::Filling &&
                other.kind != Choice::Filling && random() % 2;
  choice.value = copies && other.value >= 0 ? other.value : draw(choice.kind);
}

std::optional<SmallVector<Tensor>> InputSearch::makeInputs() {
  SmallVector<Tensor> inputs;
  const Choice *next = choices.begin();
  for (Type type : types) {
    SmallVector<int64_t> shape;
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      for (int64_t size : tensor.getShape())
        shape.push_back(ShapedType::isDynamic(size) ? next++->value : size);
    if (isTooLarge(shape))
      return std::nullopt;
    std::optional<Tensor> input = llvm::expectedToOptional(
        Tensor::allocate(*getElementType(type), shape));
    if (!input)
      return std::nullopt;
    const Choice &choice = *next++;
    if (choice.kind == Choice::Integer)
      store(*input, 0, choice.value);
    else if (auto floats = dyn_cast<FloatType>(getElementTypeOrSelf(type)))
      Filler(*input, choice.value).fillFloats(floats);
    else
      Filler(*input, choice.value).fillIntegers();
    inputs.push_back(*input);
  }
  return inputs;
}
