// Integer keys, and two counting sorts of them. Neither has a branch that
// depends on the order, since no CPU could predict one.

#include "Sorter.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::tx;

IntegerType Ranking::getKeyType() const {
  return IntegerType::get(type.getContext(),
                          std::max(8U, type.getIntOrFloatBitWidth()));
}

Scalar Ranking::getKey(Scalar element) const {
  IntegerType keyType = getKeyType();
  unsigned width = keyType.getWidth();
  bool descends = order == Order::Largest;

  if (auto floatType = dyn_cast<FloatType>(type)) {
    // Without its sign, a float's bits ascend with its magnitude.
    Scalar bits = element.create<arith::BitcastOp>(keyType, element);
    Scalar magnitude = bits & bits.constant(APInt::getSignedMaxValue(width));
    Scalar negated = 0.0 - magnitude;
    Scalar key =
        choose(descends ? bits >= 0.0 : bits < 0.0, negated, magnitude);
    APInt infinity =
        APFloat::getInf(floatType.getFloatSemantics()).bitcastToAPInt();
    Scalar isNaN = magnitude > bits.constant(infinity);
    return choose(
        isNaN, bits.constant(nanIsFirst ? -(infinity + 1) : infinity + 1), key);
  }

  if (type.isInteger(1))
    element = element.create<arith::ExtUIOp>(keyType, element);
  // Inverting all bits reverses the order, and unlike negation cannot overflow.
  APInt inverted = descends ? APInt::getAllOnes(width) : APInt::getZero(width);
  if (type.isUnsignedInteger())
    inverted.flipBit(width - 1);
  return element.create<arith::XOrIOp>(element, element.constant(inverted));
}

Scalar Ranking::createLastKey(Lowering &l) const {
  IntegerType keyType = getKeyType();
  return l.getScalar(arith::ConstantIntOp::create(
      l.builder, keyType, APInt::getSignedMaxValue(keyType.getWidth())));
}

Sorter::Sorter(Lowering &l, const Ranking &ranking, Size capacity)
    : l(l), capacity(capacity),
      keys(createScratch(l, {2, capacity + (kLoopLanes - 1)},
                         ranking.getKeyType())),
      positions(
          createScratch(l, {2, capacity},
                        l.builder.getIntegerType(
                            (capacity <= INT32_MAX).is(true) ? 32 : 64))) {}

SmallVector<Variable> Sorter::with(ArrayRef<Variable> others) {
  SmallVector<Variable> variables{&keys, &positions, &row};
  llvm::append_range(variables, others);
  return variables;
}

void Sorter::takeAll(const KeyLine &line) {
  forRange(l, {0, line.length}, withEntries(), [&](Size i) {
    setKey(i, line.read(l, i));
    setPosition(i, i);
  });
}

Size Sorter::takeWhere(const KeyLine &line,
                       function_ref<Scalar(Scalar, Size)> test) {
  Size count = 0;
  forEachWhere(
      l, {0, line.length}, {&keys, &positions, &count},
      [&](Size first, int64_t lanes) {
        return test(line.read(l, first, lanes), count);
      },
      [&](Size i) {
        setKey(count, line.read(l, i));
        setPosition(count, i);
        count = count + 1;
      });
  return count;
}

/// Adds 1 to the counter of each of `buckets`, and returns the old values.
static Shape increment(Lowering &l, Value &counters, Indices buckets) {
  return llvm::map_to_vector<4>(buckets, [&](Size bucket) {
    Size old = l.getSize(l.read(counters, bucket));
    write(l, counters, bucket, old + 1);
    return old;
  });
}

/// Moves the entries into the other row, where each bucket starts at its
/// element of `slots`.
void Sorter::distribute(Size count, Value &slots,
                        function_ref<Size(Size)> getBucket) {
  Size otherRow = 1 - row;
  forEachBatch(l, {0, count}, {&keys, &positions, &slots}, [&](Indices batch) {
    SmallVector<std::pair<Scalar, Scalar>> entries;
    for (Size entry : batch) {
      Scalar key = getKey(entry);
      entries.emplace_back(key, l.read(positions, {row, entry}));
    }
    Shape targets = increment(l, slots, llvm::map_to_vector(batch, getBucket));
    for (auto [target, entry] : llvm::zip_equal(targets, entries)) {
      write(l, keys, {otherRow, target}, entry.first);
      write(l, positions, {otherRow, target}, entry.second);
    }
  });
  row = otherRow;
}

/// Compares all pairs. An entry's bucket is the number of smaller keys.
void Sorter::sortByRanks(Size count, int64_t maxCount) {
  Type i32 = l.builder.getI32Type();
  Value ranks = createScratch(l, Size(maxCount), i32);
  forRange(l, {0, count, kLoopLanes}, {&ranks}, [&](Size first) {
    Scalar own = getKey(first, kLoopLanes);
    Scalar rank = own.constant(0, i32);
    forRange(l, {0, count}, {&rank}, [&](Size other) {
      Scalar isAfter = own > getKey(other);
      rank = rank + rank.create<arith::ExtUIOp>(rank.getType(), isAfter);
    });
    writeLanes(l, ranks, first, rank);
  });
  Value slots = createScratch(l, Size(maxCount), l.builder.getI64Type());
  forRange(l, {0, count}, {&slots}, [&](Size i) { write(l, slots, i, i); });
  distribute(count, slots,
             [&](Size entry) { return l.getSize(l.read(ranks, entry)); });
}

/// A radix sort of the distances from the least key, so that keys which are
/// close together take few passes.
void Sorter::sortByDigits(Size count) {
  constexpr int64_t kDigitBits = 8;
  constexpr int64_t kBuckets = 1 << kDigitBits;
  Type i64 = l.builder.getI64Type();
  Scalar least = getKey(0).to(i64);
  Scalar greatest = least;
  forRange(l, {1, count}, {&least, &greatest}, [&](Size entry) {
    Scalar key = getKey(entry).to(i64);
    least = key.create<arith::MinSIOp>(least, key);
    greatest = key.create<arith::MaxSIOp>(greatest, key);
  });
  Size bits =
      64 - l.getSize(least.create<math::CountLeadingZerosOp>(greatest - least));

  Value slots = createScratch(l, Size(kBuckets), i64);
  forRange(l, {0, bits, kDigitBits}, with({&slots}), [&](Size low) {
    Scalar shift = l.getScalar(low).to(i64);
    auto getDigit = [&](Size entry) {
      Scalar distance = getKey(entry).to(i64) - least;
      Scalar shifted = distance.create<arith::ShRUIOp>(distance, shift);
      return l.getSize(shifted & shifted.constant(kBuckets - 1));
    };
    forEachChunk(l, {0, kBuckets}, {&slots}, [&](Size first, int64_t lanes) {
      writeLanes(l, slots, first, splat(shift.constant(0), lanes));
    });
    forEachBatch(l, {0, count}, {&slots}, [&](Indices batch) {
      increment(l, slots, llvm::map_to_vector(batch, getDigit));
    });
    sumCounts(l, slots, kBuckets);
    distribute(count, slots, getDigit);
  });
}

void Sorter::sort(Size count) {
  // Up to here, comparing all pairs is the faster.
  constexpr int64_t kMaxShort = 128;
  if ((capacity <= kMaxShort).is(true))
    return sortByRanks(count, kMaxShort);
  ifThen(l, count <= kMaxShort, with(), [&] { sortByRanks(count, kMaxShort); });
  ifThen(l, count > kMaxShort, with(), [&] { sortByDigits(count); });
}
