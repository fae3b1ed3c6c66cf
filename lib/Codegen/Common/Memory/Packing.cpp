// First fit, largest buffer first, under a ceiling that drops until the peak is
// no higher than without packing.

#include "Packing.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

using namespace mlir;
using namespace mlir::tx;

/// Bounds the time; two or three ceilings are usual.
constexpr int kMaxCeilings = 16;

namespace {
struct Place {
  size_t index;
  int64_t offset;
};
} // namespace

/// The places of the candidates that fit under `ceiling`, lowest first.
static SmallVector<Place> fitUnder(int64_t ceiling,
                                   ArrayRef<Lifetime> lifetimes,
                                   ArrayRef<size_t> candidates) {
  SmallVector<Place> places;
  for (size_t index : candidates) {
    const Lifetime &buffer = lifetimes[index];
    int64_t offset = 0;
    for (Place place : places) {
      const Lifetime &other = lifetimes[place.index];
      if (offset + buffer.bytes <= place.offset)
        break;
      if (other.begin < buffer.end && buffer.begin < other.end)
        offset = std::max(offset, place.offset + other.bytes);
    }
    if (offset + buffer.bytes <= ceiling)
      places.insert(
          llvm::partition_point(
              places, [&](Place place) { return place.offset <= offset; }),
          {index, offset});
  }
  return places;
}

/// The most bytes that the buffers without a place hold at one step, while
/// those with one live; or at any step, if there are none.
static int64_t findPeakBeside(ArrayRef<Place> places,
                              ArrayRef<Lifetime> lifetimes, size_t steps) {
  llvm::BitVector hasPlace(lifetimes.size());
  size_t begin = places.empty() ? 0 : steps;
  size_t end = places.empty() ? steps : 0;
  for (Place place : places) {
    hasPlace.set(place.index);
    begin = std::min(begin, lifetimes[place.index].begin);
    end = std::max(end, lifetimes[place.index].end);
  }
  SmallVector<int64_t> live(steps + 1);
  for (auto [index, buffer] : llvm::enumerate(lifetimes)) {
    if (!hasPlace[index]) {
      live[buffer.begin] += buffer.bytes;
      live[buffer.end] -= buffer.bytes;
    }
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return *std::max_element(&live[begin], &live[end]);
}

/// Finds what each buffer rests on. The others beneath it are beneath those
/// too, which keeps the lists short even where thousands are live together.
static Packing stackUp(ArrayRef<Place> places, ArrayRef<Lifetime> lifetimes) {
  Packing packing;
  // From each key to the next, the highest buffer so far.
  std::map<size_t, std::optional<size_t>> skyline{{0, std::nullopt}};
  auto splitAt = [&](size_t step) {
    return skyline.emplace(step, std::prev(skyline.upper_bound(step))->second)
        .first;
  };
  auto listBuffers = [](auto begin, auto end) {
    SmallVector<size_t, 2> buffers;
    for (auto piece = begin; piece != end; ++piece)
      if (piece->second)
        buffers.push_back(*piece->second);
    llvm::sort(buffers);
    buffers.erase(llvm::unique(buffers), buffers.end());
    return buffers;
  };
  for (auto [position, place] : llvm::enumerate(places)) {
    auto begin = splitAt(lifetimes[place.index].begin);
    auto end = splitAt(lifetimes[place.index].end);
    packing.buffers.push_back({place.index, listBuffers(begin, end)});
    skyline.erase(std::next(begin), end);
    begin->second = position;
  }
  packing.top = listBuffers(skyline.begin(), skyline.end());
  return packing;
}

Packing tx::packBuffers(ArrayRef<Lifetime> lifetimes) {
  SmallVector<size_t> candidates;
  size_t steps = 1;
  for (auto [index, buffer] : llvm::enumerate(lifetimes)) {
    steps = std::max(steps, buffer.end);
    if (buffer.isCandidate)
      candidates.push_back(index);
  }
  llvm::sort(candidates, [&](size_t lhs, size_t rhs) {
    return std::pair(-lifetimes[lhs].bytes, lhs) <
           std::pair(-lifetimes[rhs].bytes, rhs);
  });

  int64_t peak = findPeakBeside({}, lifetimes, steps);
  int64_t ceiling = peak;
  for (int round = 0; round < kMaxCeilings; ++round) {
    SmallVector<Place> places = fitUnder(ceiling, lifetimes, candidates);
    int64_t height = 0;
    for (Place place : places)
      height = std::max(height, place.offset + lifetimes[place.index].bytes);
    ceiling = peak - findPeakBeside(places, lifetimes, steps);
    if (height <= ceiling)
      return stackUp(places, lifetimes);
  }
  return {};
}
