// Checks a window's lists, and works out its padding.

#include "Windows.h"

#include "Compositions.h"

using namespace mlir;
using namespace mlir::tx;

void PaddedAxis::splitPadding(Size total, Padding mode) {
  Size half = total / 2;
  low = mode == Padding::SameUpper ? half : total - half;
  high = total - low;
}

SmallVector<int64_t, 3> tx::readWindowList(GraphBuilder &b, StringRef name,
                                           ArrayRef<int64_t> entries,
                                           size_t count, int64_t least) {
  if (!entries.empty() && entries.size() != count)
    b.fail("the window has " + Twine(count) + " axes, but " +
           Twine(entries.size()) + " " + name);
  for (int64_t entry : entries)
    if (entry < least || entry > kMaxWindowEntry)
      b.fail(name + " must be from " + Twine(least) + " to 2^30, but one is " +
             Twine(entry));
  if (entries.empty() || b.hasFailed())
    return SmallVector<int64_t, 3>(count, least);
  return SmallVector<int64_t, 3>(entries);
}

PaddedAxes tx::readWindow(GraphBuilder &b, const Sliding &sliding,
                          ArrayRef<Size> taps) {
  auto read = [&](StringRef name, ArrayRef<int64_t> entries, int64_t least) {
    return readWindowList(b, name, entries, taps.size(), least);
  };
  auto readPads = [&](ArrayRef<int64_t> pads) {
    bool isExplicit = sliding.padding == Padding::Explicit;
    return read("pads", isExplicit ? pads : ArrayRef<int64_t>(), 0);
  };
  auto strides = read("strides", sliding.strides, 1);
  auto dilations = read("dilations", sliding.dilations, 1);
  auto low = readPads(sliding.low);
  auto high = readPads(sliding.high);
  PaddedAxes window;
  for (auto [i, count] : llvm::enumerate(taps))
    window.push_back({strides[i], dilations[i], (count - 1) * dilations[i] + 1,
                      low[i], high[i]});
  return window;
}

void tx::padToSame(MutableArrayRef<PaddedAxis> window, Padding mode,
                   ArrayRef<Size> sizes) {
  if (mode == Padding::Explicit)
    return;
  for (auto [axis, n] : llvm::zip_equal(window, sizes)) {
    // The pixels from the last window's start on.
    Size rest =
        axis.stride == 1 ? 1 : (n + (axis.stride - 1)) % axis.stride + 1;
    axis.splitPadding((axis.span <= 1).is(true) ? 0 : max(axis.span - rest, 0),
                      mode);
  }
}

void tx::requireFit(GraphBuilder &b, const Sliding &sliding,
                    ArrayRef<PaddedAxis> window, ArrayRef<Size> sizes) {
  if (sliding.allowsNoWindow)
    return;
  SizeTable &table = b.getSizeTable();
  for (auto [axis, n] : llvm::zip_equal(window, sizes)) {
    Size least = axis.span - axis.getPadding();
    if ((least <= (table.isNonZero(n) ? 1 : 0)).is(true))
      continue;
    b.require(n >= least,
              "a window that spans {} pixels does not fit in {} pixels with {} "
              "of padding",
              {axis.span, n, axis.getPadding()});
    if ((least > 0).is(true))
      table.assumeNonZero(n);
  }
}

Value tx::assumeFit(GraphBuilder &b, const Sliding &sliding, Value result,
                    ArrayRef<int64_t> axes) {
  if (!b.hasFailed() && !sliding.allowsNoWindow)
    for (int64_t axis : axes)
      b.getSizeTable().assumeNonZero(b.getShape(result)[axis]);
  return result;
}

SmallVector<Slide, 3> tx::applyWindow(GraphBuilder &b, Value &input,
                                      ArrayRef<int64_t> axes,
                                      ArrayRef<PaddedAxis> window,
                                      double fill) {
  if (b.hasFailed())
    return SmallVector<Slide, 3>(window.size());
  Shape low(getRank(input), 0);
  Shape high = low;
  bool isStatic = true;
  auto place = [&](Size amount, Size &dynamic) -> int64_t {
    if (std::optional<int64_t> constant = amount.getConstant())
      return *constant;
    isStatic = false;
    dynamic = amount;
    return 0;
  };
  SmallVector<Slide, 3> slides;
  for (auto [index, axis] : llvm::zip_equal(axes, window))
    slides.push_back({axis.stride, axis.dilation, place(axis.low, low[index]),
                      place(axis.high, high[index])});
  if (!isStatic)
    input = b.create<PadOp>(input, b.getMixed(low), b.getMixed(high),
                            PadMode::Constant, scalarLike(b, input, fill));
  return slides;
}
