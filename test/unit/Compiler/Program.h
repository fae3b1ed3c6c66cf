// A program that runs both compiled and interpreted, and inputs for it.

#ifndef TENSOR_OPT_TEST_UNIT_COMPILER_PROGRAM_H
#define TENSOR_OPT_TEST_UNIT_COMPILER_PROGRAM_H

#include "Compiler/Code/Executable.h"
#include "Runtime/Runtime.h"

#include "Guards.h"

#include "mlir/IR/BuiltinOps.h"
#include "gtest/gtest.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace mlir::tx::test {

/// Floats are in `[-1, 1]`, and integers take any value.
Tensor makeRandom(ElementType type, ArrayRef<int64_t> shape);

/// Each element is `getValue` of its position, rounded to a float `type`.
Tensor makeFloats(ElementType type, ArrayRef<int64_t> shape,
                  function_ref<double(int64_t)> getValue);

template <typename T>
Tensor makeTensor(ElementType type, ArrayRef<int64_t> shape,
                  const std::vector<T> &elements) {
  Tensor tensor = llvm::cantFail(Tensor::allocate(type, shape));
  for (auto [to, from] : llvm::zip_equal(tensor.getElements<T>(), elements))
    to = from;
  return tensor;
}

inline Tensor makeIndex(int64_t value) {
  return Tensor::scalar(ElementType::I64, value);
}

class Program {
public:
  /// Compiles `@main`, with `element` for each `$T` in `source`.
  explicit Program(StringRef source, ElementType element = ElementType::F32);

  /// Runs the compiled code.
  llvm::Expected<SmallVector<Tensor>> run(ArrayRef<Tensor> inputs);

  /// Null if the program does not compile.
  TxEntry getEntry() const {
    return executables.empty() ? nullptr : executables.front()->getEntry();
  }
  func::FuncOp getFunction() const { return entry; }

  /// The message of a run that fails.
  std::string getError(ArrayRef<Tensor> inputs);

  /// Whether the compiled code gives the interpreter's results, with inputs,
  /// temporaries and results against a guard at either edge. Results must have
  /// the same bits, unless there is a `tolerance` for floats.
  testing::AssertionResult matchesInterpreter(ArrayRef<Tensor> inputs,
                                              double tolerance = 0);

  /// Whether the interpreter fails, and the guarded code with the same message.
  testing::AssertionResult failsLikeInterpreter(ArrayRef<Tensor> inputs);

  /// Whether both give the same results, or both blame the same op.
  testing::AssertionResult endsLikeInterpreter(ArrayRef<Tensor> inputs,
                                               double tolerance = 0);

private:
  /// `outputs` are computed in, if there are any.
  llvm::Expected<SmallVector<Tensor>> runGuarded(const Executable &executable,
                                                 Edge edge,
                                                 ArrayRef<Tensor> inputs,
                                                 ArrayRef<Tensor> outputs = {});
  testing::AssertionResult givesResults(ArrayRef<Tensor> inputs,
                                        ArrayRef<Tensor> expected,
                                        double tolerance);
  /// `expected` is a part of the message.
  testing::AssertionResult givesError(ArrayRef<Tensor> inputs,
                                      StringRef expected);

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  func::FuncOp entry;
  /// The code that users get and, in a long run, another form of it.
  SmallVector<std::unique_ptr<Executable>> executables;
  runtime::Runtime runtime{2};
  GuardedHost guards;
  runtime::Runtime guardedRuntime{guards.getHost()};
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_COMPILER_PROGRAM_H
