// A program that runs both compiled and interpreted, and inputs for it.

#ifndef TENSOR_OPT_TEST_UNIT_COMPILER_PROGRAM_H
#define TENSOR_OPT_TEST_UNIT_COMPILER_PROGRAM_H

#include "Compiler/Code/Executable.h"
#include "Runtime/Runtime.h"

#include "mlir/IR/BuiltinOps.h"
#include "gtest/gtest.h"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace mlir::tx::test {

/// The end of a tensor that touches an unreadable page.
enum class Edge : uint8_t { Start, End };

/// A read-only copy of `tensor`.
Tensor placeAgainstGuard(const Tensor &tensor, Edge edge);

/// Floats are in `[-1, 1]`, and integers take any value.
Tensor makeRandom(ElementType type, ArrayRef<int64_t> shape);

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
    return executable ? executable->getEntry() : nullptr;
  }
  func::FuncOp getFunction() const { return entry; }

  /// The message of a run that fails.
  std::string getError(ArrayRef<Tensor> inputs);

  /// Whether the compiled code agrees with the interpreter, with the inputs
  /// against a guard at either edge. Results must have the same bits, unless
  /// there is a `tolerance` for floats.
  testing::AssertionResult matchesInterpreter(ArrayRef<Tensor> inputs,
                                              double tolerance = 0);

private:
  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  func::FuncOp entry;
  std::unique_ptr<Executable> executable;
  runtime::Runtime runtime{2};
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_COMPILER_PROGRAM_H
