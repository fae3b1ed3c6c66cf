// What the ops that choose or order elements by their values compute.

#include "Selection.h"

#include "Error.h"
#include "Lines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

using llvm::Expected;

namespace mlir::tx::ref {

/// Whether `a` comes strictly before `b`. NaN is larger than every number.
template <typename T>
static bool precedes(Order order, T a, T b) {
  if (order == Order::Largest)
    std::swap(a, b);
  return a < b || (std::isnan(b) && !std::isnan(a));
}

/// The numbers 0 to `n - 1`, in the order of `less`, and then their own.
static std::vector<int64_t>
sortPositions(int64_t n, function_ref<bool(int64_t, int64_t)> less) {
  std::vector<int64_t> positions(n);
  std::iota(positions.begin(), positions.end(), 0);
  llvm::sort(positions, [&](int64_t i, int64_t j) {
    return less(i, j) || (i < j && !less(j, i));
  });
  return positions;
}

template <typename T>
static std::vector<int64_t> sortLine(Line<T> line, int64_t n, Order order) {
  return sortPositions(n, [&](int64_t i, int64_t j) {
    return precedes(order, line[i], line[j]);
  });
}

Expected<Tensor> argReduce(const Tensor &input, Order order, int64_t axis,
                           bool last, bool skipNaN) {
  SmallVector<int64_t> shape(input.getShape());
  int64_t n = shape[axis];
  if (n == 0)
    return makeError("axis {} is empty", axis);
  shape.erase(shape.begin() + axis);
  return withWideElements(input, [&]<typename T>(const Tensor &wide, T) {
    auto beats = [&](T a, T b) {
      if (std::isnan(a) != std::isnan(b))
        return std::isnan(a) != skipNaN;
      return precedes(order, a, b);
    };
    return computeElements<int64_t>(ElementType::I64, shape, [&](Position at) {
      SmallVector<int64_t> first(at);
      first.insert(first.begin() + axis, 0);
      Line<T> line(wide, first, axis);
      int64_t best = 0;
      for (int64_t i = 1; i < n; ++i)
        if (last ? !beats(line[best], line[i]) : beats(line[i], line[best]))
          best = i;
      return best;
    });
  });
}

Expected<Tensor> topK(const Tensor &input, Order order, int64_t axis,
                      int64_t k) {
  SmallVector<int64_t> shape(input.getShape());
  int64_t n = std::exchange(shape[axis], k);
  if (k < 0 || k > n)
    return makeError("k {} is out of range for axis {} of size {}", k, axis, n);
  return withWideElements(input, [&]<typename T>(const Tensor &wide, T) {
    Expected<Tensor> result = Tensor::allocate(ElementType::I64, shape);
    if (!result)
      return result;
    forEachLine(shape, axis, [&](Position first) {
      std::vector<int64_t> sorted =
          sortLine(Line<T>(wide, first, axis), n, order);
      Line<int64_t> to(*result, first, axis);
      for (int64_t i = 0; i < k; ++i)
        to[i] = sorted[i];
    });
    return result;
  });
}

static void renumberByAppearance(MutableArrayRef<int64_t> numbers) {
  constexpr int64_t kUnseen = -1;
  std::vector<int64_t> renamed(numbers.size(), kUnseen);
  int64_t next = 0;
  for (int64_t &number : numbers) {
    if (renamed[number] == kUnseen)
      renamed[number] = next++;
    number = renamed[number];
  }
}

Expected<Tensor> unique(const Tensor &input, int64_t axis, bool sorted) {
  int64_t n = input.getShape()[axis];
  return withWideElements(input, [&]<typename T>(const Tensor &wide, T) {
    Expected<Tensor> result = Tensor::allocate(ElementType::I64, n);
    if (!result)
      return result;
    // Each line has one element of every slice.
    std::vector<Line<T>> lines;
    forEachLine(wide.getShape(), axis,
                [&](Position first) { lines.emplace_back(wide, first, axis); });
    std::vector<int64_t> ascending =
        sortPositions(n, [&](int64_t i, int64_t j) {
          for (Line<T> line : lines) {
            if (precedes(Order::Smallest, line[i], line[j]))
              return true;
            if (precedes(Order::Smallest, line[j], line[i]))
              return false;
          }
          return false;
        });

    MutableArrayRef<int64_t> numbers = result->getElements<int64_t>();
    for (int64_t rank = 1; rank < n; ++rank) {
      int64_t i = ascending[rank];
      int64_t previous = ascending[rank - 1];
      bool isRepeat = llvm::all_of(
          lines, [&](Line<T> line) { return line[i] == line[previous]; });
      numbers[i] = numbers[previous] + (isRepeat ? 0 : 1);
    }
    if (!sorted)
      renumberByAppearance(numbers);
    return result;
  });
}

Expected<Tensor> nonzero(const Tensor &input) {
  ArrayRef<uint8_t> flags = input.getElements<uint8_t>();
  int64_t rows = std::ssize(flags) - llvm::count(flags, 0);
  Expected<Tensor> result =
      Tensor::allocate(ElementType::I64, {rows, input.getRank()});
  if (!result)
    return result;
  int64_t *next = result->getElements<int64_t>().data();
  forEachPosition(input.getShape(), [&](Position at) {
    if (elementAt<uint8_t>(input, at) != 0)
      next = llvm::copy(at, next);
  });
  return result;
}

template <typename T>
using Box = std::array<T, 4>;

template <typename T>
static Box<T> readBox(const Tensor &boxes, int64_t batch, int64_t index,
                      bool sortCorners) {
  Box<T> box;
  std::copy_n(&elementAt<T>(boxes, {batch, index, 0}), 4, box.begin());
  for (int side : {0, 1})
    if (sortCorners && box[side + 2] < box[side])
      std::swap(box[side], box[side + 2]);
  return box;
}

template <typename T>
static T getIou(const Box<T> &a, const Box<T> &b) {
  auto overlap = [&](int side) {
    T length = std::min(a[side + 2], b[side + 2]) - std::max(a[side], b[side]);
    return length > 0 ? length : 0;
  };
  auto area = [](const Box<T> &box) {
    return (box[2] - box[0]) * (box[3] - box[1]);
  };
  T inter = overlap(0) * overlap(1);
  return inter > 0 ? inter / (area(a) + area(b) - inter) : 0;
}

/// `boxes` hold `T`, and `scores` hold `double`.
template <typename T>
static Expected<Tensor> suppress(const Tensor &boxes, const Tensor &scores,
                                 const NmsModes &modes) {
  std::vector<int64_t> entries;
  forEachLine(scores.getShape(), 2, [&](Position first) {
    Line<double> line(scores, first, 2);
    std::vector<Box<T>> kept;
    for (int64_t i : sortLine(line, scores.getShape()[2], Order::Largest)) {
      if (std::ssize(kept) == modes.limit)
        break;
      if (modes.scoreThreshold && !(line[i] > *modes.scoreThreshold))
        continue;
      Box<T> box = readBox<T>(boxes, first[0], i, modes.sortCorners);
      if (llvm::any_of(kept, [&](const Box<T> &other) {
            return getIou(other, box) > modes.iouThreshold;
          }))
        continue;
      kept.push_back(box);
      entries.insert(entries.end(), {first[0], first[1], i});
    }
  });
  Expected<Tensor> result =
      Tensor::allocate(ElementType::I64, {std::ssize(entries) / 3, 3});
  if (result)
    llvm::copy(entries, result->getElements<int64_t>().begin());
  return result;
}

Expected<Tensor> nms(const Tensor &boxes, const Tensor &scores,
                     const NmsModes &modes) {
  ArrayRef<int64_t> boxShape = boxes.getShape();
  ArrayRef<int64_t> scoreShape = scores.getShape();
  if (boxShape[2] != 4)
    return makeError("boxes have {} coordinates, but need 4", boxShape[2]);
  if (boxShape[0] != scoreShape[0])
    return makeError("boxes have batch size {}, but scores have {}",
                     boxShape[0], scoreShape[0]);
  if (boxShape[1] != scoreShape[2])
    return makeError("there are {} boxes, but {} scores for each class",
                     boxShape[1], scoreShape[2]);
  if (modes.limit < 0)
    return makeError("limit {} is negative", modes.limit);

  bool isDouble = boxes.getElementType() == ElementType::F64;
  Expected<Tensor> corners = isDouble ? boxes : cast(boxes, ElementType::F32);
  if (!corners)
    return corners;
  Expected<Tensor> wideScores = widenFloats(scores);
  if (!wideScores)
    return wideScores;
  return isDouble ? suppress<double>(*corners, *wideScores, modes)
                  : suppress<float>(*corners, *wideScores, modes);
}

} // namespace mlir::tx::ref
