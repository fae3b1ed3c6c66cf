// Generators of the ops that move data. Each comment states the whole set of
// parameters, which the exhaustive tests run through. A size that follows from
// a dynamic one is computed in the program.

#ifndef TENSOR_OPT_TEST_UNIT_REWRITES_MOVES_H
#define TENSOR_OPT_TEST_UNIT_REWRITES_MOVES_H

#include "Choices.h"
#include "Graph.h"

namespace mlir::tx::test {

/// Applies one op to `x`, or gives null if the choices do not fit `x`.
using Move = Value (*)(Graph &graph, Value x, Choices &choices);

/// Merges two neighbouring axes, splits an axis by any proper divisor, inserts
/// or drops a unit axis, or gives any matrix with as many elements.
Value addReshape(Graph &graph, Value x, Choices &choices);
/// Any permutation.
Value addTranspose(Graph &graph, Value x, Choices &choices);
/// On one axis, any range with a stride of 1, 2, -1 or -2.
Value addSlice(Graph &graph, Value x, Choices &choices);
/// Inserts an axis of size 1 or 2 anywhere, or repeats a unit axis 0 or 3
/// times.
Value addBroadcast(Graph &graph, Value x, Choices &choices);
/// Repeats one axis 0 or 2 times.
Value addTile(Graph &graph, Value x, Choices &choices);
/// On one axis, in any mode, by (1, 0), (0, 2) or (2, 1).
Value addPad(Graph &graph, Value x, Choices &choices);
/// On any axis, with itself, or before or after a new input of size 0 or 2.
Value addConcat(Graph &graph, Value x, Choices &choices);
/// On any axis, by constant indices: the identity, a reversal by negative
/// indices, a rotation, the last index as a scalar, or a matrix with repeats.
Value addGather(Graph &graph, Value x, Choices &choices);
/// One axis to 1, to its own size or to twice that, by the nearest pixel, with
/// asymmetric or half-pixel coordinates.
Value addNearestResize(Graph &graph, Value x, Choices &choices);

inline constexpr Move kMoves[] = {addReshape,   addTranspose, addSlice,
                                  addBroadcast, addTile,      addPad,
                                  addConcat,    addGather,    addNearestResize};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_REWRITES_MOVES_H
