// Einstein's notation, as transposes and matrix products.

#include "Einsum.h"

#include "Compositions.h"
#include "Reductions.h"
#include "SmallTensors.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// A letter's code, or for the axes of an ellipsis -1, -2, .. from its end.
using Label = int64_t;
using Labels = SmallVector<Label>;

struct Term {
  Value tensor;
  Labels labels;
};
} // namespace

constexpr StringLiteral kEllipsis = "...";

static int64_t countLetters(StringRef text) {
  return llvm::count_if(text, llvm::isAlpha);
}

static Labels parseLabels(GraphBuilder &b, StringRef text,
                          int64_t ellipsisRank) {
  auto [before, after] = text.split(kEllipsis);
  if (!llvm::all_of(before, llvm::isAlpha) ||
      !llvm::all_of(after, llvm::isAlpha))
    b.fail("the subscripts " + quote(text) +
           " must be letters, and at most one ellipsis");
  Labels labels(before.begin(), before.end());
  if (text.contains(kEllipsis))
    llvm::append_range(labels, llvm::seq<Label>(-ellipsisRank, 0));
  llvm::append_range(labels, after);
  return labels;
}

static SmallVector<Term> parseOperands(GraphBuilder &b, StringRef text,
                                       ArrayRef<Value> operands) {
  SmallVector<StringRef> subscripts;
  text.split(subscripts, ',');
  if (subscripts.size() != operands.size())
    b.fail("the equation has " + Twine(subscripts.size()) +
           " operands, but is given " + Twine(operands.size()));
  SmallVector<Term> terms;
  for (auto [own, operand] : llvm::zip(subscripts, operands)) {
    int64_t rank = getRank(operand);
    Labels labels =
        parseLabels(b, own, std::max<int64_t>(rank - countLetters(own), 0));
    if (std::ssize(labels) != rank)
      b.fail("the subscripts " + quote(own) + " do not fit rank " +
             Twine(rank));
    terms.push_back({operand, labels});
  }
  return terms;
}

/// Without subscripts, the result has the ellipsis and then the letters that
/// occur once, in order.
static Labels parseResult(GraphBuilder &b, std::optional<StringRef> text,
                          ArrayRef<Term> terms, bool isLenient) {
  std::map<Label, int64_t> counts;
  for (const Term &term : terms)
    for (Label label : term.labels)
      ++counts[label];
  Labels labels;
  for (auto [label, count] : counts)
    if (label < 0 || (count == 1 && !text))
      labels.push_back(label);
  if (!text)
    return labels;
  if (!isLenient && !labels.empty() && !text->contains(kEllipsis))
    b.fail("the result lacks the operands' ellipsis");
  labels = parseLabels(b, *text, std::ssize(labels));
  for (Label label : labels)
    if (!counts.erase(label))
      b.fail("the result's subscript " +
             quote(std::string(1, static_cast<char>(label))) +
             " is repeated, or in no operand");
  return labels;
}

static int64_t findAxis(const Term &term, Label label) {
  return llvm::find(term.labels, label) - term.labels.begin();
}

/// Leaves one axis of those that have the same label.
static void takeDiagonals(GraphBuilder &b, Term &term) {
  for (int64_t second : llvm::reverse(llvm::seq(getRank(term.tensor)))) {
    int64_t first = findAxis(term, term.labels[second]);
    if (first == second || b.hasFailed())
      continue;
    Shape shape = b.getShape(term.tensor);
    Size n = shape[first];
    b.require(n == shape[second], "a repeated subscript has sizes {} and {}",
              {n, shape[second]});
    SmallVector<int64_t> order = getAllAxes(term.tensor);
    std::rotate(order.begin() + first + 1, order.begin() + second,
                order.begin() + second + 1);
    shape.erase(shape.begin() + second);
    shape[first] = n * n;
    Value square = reshape(b, transpose(b, term.tensor, order), shape);
    Value steps = iota(b, b.getOpBuilder().getI64Type(), n, 0);
    Value indices = binary<MulOp>(b, steps, getSizeTensor(b, n + 1, {}));
    term.tensor = b.create<GatherOp>(square, indices, first);
    term.labels.erase(term.labels.begin() + second);
  }
}

namespace {
/// Multiplies terms in which no label is repeated.
class Contraction {
public:
  Contraction(GraphBuilder &b, SmallVector<Term> given, Labels result,
              bool isLenient);

  Value run(ArrayRef<int64_t> path);

private:
  Shape getSizes(ArrayRef<Label> labels) const;
  bool isNeeded(Label label) const;
  void broadcast(Term &term);
  void sumUnneeded(Term &term, ArrayRef<Label> kept);
  Value arrange(const Term &term, ArrayRef<Labels> groups);
  Term multiply(Term lhs, Term rhs);

  GraphBuilder &b;
  /// Those that are still to be multiplied.
  SmallVector<Term> terms;
  Labels result;
  std::map<Label, Size> sizes;
};
} // namespace

Contraction::Contraction(GraphBuilder &b, SmallVector<Term> given,
                         Labels result, bool isLenient)
    : b(b), terms(std::move(given)), result(std::move(result)) {
  for (const Term &term : terms) {
    for (auto [label, size] :
         llvm::zip_equal(term.labels, b.getShape(term.tensor))) {
      Size &known = sizes.try_emplace(label, size).first->second;
      if (label >= 0 && !isLenient)
        b.require(known == size, "a subscript has sizes {} and {}",
                  {known, size});
      known = broadcastShapes(b, known, size).front();
    }
  }
  for (Term &term : terms)
    broadcast(term);
}

Shape Contraction::getSizes(ArrayRef<Label> labels) const {
  return llvm::map_to_vector<4>(labels,
                                [&](Label label) { return sizes.at(label); });
}

bool Contraction::isNeeded(Label label) const {
  return llvm::is_contained(result, label) ||
         llvm::any_of(terms, [&](const Term &term) {
           return llvm::is_contained(term.labels, label);
         });
}

/// An axis that is known to broadcast is dropped, so that nothing is repeated.
void Contraction::broadcast(Term &term) {
  if (b.hasFailed())
    return;
  Labels labels;
  Shape shape;
  for (auto [label, size] :
       llvm::zip_equal(term.labels, b.getShape(term.tensor))) {
    if (size.is(1) && !sizes.at(label).is(1))
      continue;
    labels.push_back(label);
    shape.push_back(size);
  }
  term = {broadcastTo(b, reshape(b, term.tensor, shape), getSizes(labels)),
          labels};
}

void Contraction::sumUnneeded(Term &term, ArrayRef<Label> kept) {
  SmallVector<int64_t> axes;
  Labels labels;
  for (auto [axis, label] : llvm::enumerate(term.labels)) {
    if (isNeeded(label) || llvm::is_contained(kept, label))
      labels.push_back(label);
    else
      axes.push_back(static_cast<int64_t>(axis));
  }
  term = {reduce(b, Combiner::Sum, term.tensor, axes), labels};
}

/// Gives the term one axis for each group of its labels.
Value Contraction::arrange(const Term &term, ArrayRef<Labels> groups) {
  SmallVector<int64_t> order;
  Shape shape;
  for (const Labels &group : groups) {
    for (Label label : group)
      order.push_back(findAxis(term, label));
    shape.push_back(multiplyAll(getSizes(group)));
  }
  return reshape(b, transpose(b, term.tensor, order), shape);
}

Term Contraction::multiply(Term lhs, Term rhs) {
  sumUnneeded(lhs, rhs.labels);
  sumUnneeded(rhs, lhs.labels);
  Labels batch;
  Labels rows;
  Labels inner;
  for (Label label : lhs.labels) {
    if (!llvm::is_contained(rhs.labels, label))
      rows.push_back(label);
    else
      (isNeeded(label) ? batch : inner).push_back(label);
  }
  Labels columns = llvm::filter_to_vector(rhs.labels, [&](Label label) {
    return !llvm::is_contained(lhs.labels, label);
  });

  auto toMatrices = [&](const Term &term, Labels &down, Labels &across) {
    Value matrices = arrange(term, {batch, down, across});
    return batch.empty() ? squeeze(b, matrices, 0) : matrices;
  };
  Value left = toMatrices(lhs, rows, inner);
  Value right = toMatrices(rhs, inner, columns);
  Value product =
      inner.empty() ? binary<MulOp>(b, left, right) : matmul(b, left, right);
  Labels labels = llvm::to_vector(llvm::concat<Label>(batch, rows, columns));
  return {reshape(b, product, getSizes(labels)), labels};
}

Value Contraction::run(ArrayRef<int64_t> path) {
  if (!path.empty() && path.size() != 2 * (terms.size() - 1))
    return b.fail("the path needs two entries for each product");
  for (size_t step = 0; terms.size() > 1; ++step) {
    int64_t first = 0;
    int64_t second = 1;
    if (!path.empty())
      std::tie(first, second) = std::minmax(path[2 * step], path[2 * step + 1]);
    if (first < 0 || first == second || second >= std::ssize(terms))
      return b.fail("the path cannot multiply operands " + Twine(first) +
                    " and " + Twine(second) + " of " + Twine(terms.size()));
    Term lhs = terms[first];
    Term rhs = terms[second];
    terms.erase(terms.begin() + second);
    terms.erase(terms.begin() + first);
    Term product = multiply(lhs, rhs);
    terms.insert(path.empty() ? terms.begin() : terms.end(), product);
  }
  Term last = terms.pop_back_val();
  sumUnneeded(last, {});
  return transpose(b, last.tensor, llvm::map_to_vector(result, [&](Label each) {
                     return findAxis(last, each);
                   }));
}

Value tx::einsum(GraphBuilder &b, StringRef equation, ArrayRef<Value> operands,
                 const EinsumOptions &options) {
  if (b.hasFailed())
    return {};
  std::string text = equation.str();
  llvm::erase(text, ' ');
  auto [left, right] = StringRef(text).split("->");
  SmallVector<Term> terms = parseOperands(b, left, operands);
  bool isExplicit = left.size() < text.size();
  Labels result =
      parseResult(b, isExplicit ? std::optional(right) : std::nullopt, terms,
                  options.isLenient);
  for (Term &term : terms)
    if (!b.hasFailed())
      takeDiagonals(b, term);
  if (b.hasFailed())
    return {};
  return Contraction(b, std::move(terms), std::move(result), options.isLenient)
      .run(options.path);
}
