// Branches and loops, as `scf` ops. What passes through them is a tensor or a
// list of TensorLists.h. After an error they return nothing, but still call
// each function once, with null values, so that it can list what it refuses.
// An op that is known to fail, in a part that may never run, fails at run time.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_CONTROLFLOW_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_CONTROLFLOW_H

#include "GraphBuilder.h"

namespace mlir::tx {

using Values = SmallVector<Value>;

/// `condition` has one `i1` element. If it is constant, only its branch is
/// built. Otherwise the branches' results must have equal ranks and element
/// types, and their sizes may differ.
Values branch(GraphBuilder &b, Value condition, function_ref<Values()> onTrue,
              function_ref<Values()> onFalse);

/// `while (condition(values)) values = body(values)`. Sizes may change from one
/// iteration to the next; ranks may not. Both functions may be called several
/// times, until the carried types settle. `identity` tells apart loops whose
/// sources may share a name.
Values loop(GraphBuilder &b, ArrayRef<Value> initial,
            function_ref<Value(ArrayRef<Value>)> condition,
            function_ref<Values(ArrayRef<Value>)> body,
            const void *identity = nullptr);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_CONTROLFLOW_H
