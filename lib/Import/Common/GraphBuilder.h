// Builds `@main` from a framework's graph, which may be invalid.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_GRAPHBUILDER_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_GRAPHBUILDER_H

#include "Dialect/Tx/IR/TensorTypes.h"
#include "SizeTable.h"
#include "Support/Escape.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Import/Options.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

#include <map>
#include <optional>
#include <string>

namespace mlir::tx {

/// The module, or null after the error is emitted for the file `path`.
OwningOpRef<ModuleOp>
reportFailure(llvm::Expected<OwningOpRef<ModuleOp>> module,
              MLIRContext *context, StringRef path);

/// Says what is wrong with a shape from a file, if anything. Dynamic sizes are
/// wrong too.
std::optional<std::string> findShapeFault(ArrayRef<int64_t> shape);

inline std::string quote(StringRef name) { return "'" + escape(name) + "'"; }

/// The first error is kept, and from then on whatever builds a tensor returns
/// null and accepts null. So a composition needs no checks between its steps.
class GraphBuilder : private OpBuilder::Listener {
public:
  GraphBuilder(MLIRContext *context, const ImportOptions &options);

  MLIRContext *getContext() const { return builder.getContext(); }
  const ImportOptions &getOptions() const { return options; }
  OpBuilder &getOpBuilder() { return builder; }
  SizeBuilder &getSizeBuilder() { return sizes; }
  SizeTable &getSizeTable() { return table; }
  Location getLoc() const { return loc; }

  /// Says where the ops and errors that follow come from. `name` goes into
  /// locations, and `description` starts an error. Fails on an interrupt.
  void setSource(StringRef name, const Twine &description);

  /// Records an error, and returns null.
  Value fail(const Twine &message);
  bool hasFailed() const { return error.has_value(); }
  const std::optional<std::string> &getError() const { return error; }

  /// Records that `user`, such as "node 'a'", needs a feature that we lack. The
  /// import goes on, so that one message can list them all.
  void refuse(const Twine &feature, const Twine &user);

  /// Fails because `what`, which decides a rank or an axis, is not constant,
  /// and demands the inputs that `value` comes from. Returns null.
  Value demandConstant(Value value, const Twine &what);
  /// The size, or else 0 after `demandConstant`.
  int64_t getConstantSize(Size size, const Twine &what);

  /// Fails if `condition` is known to be false, and asserts it if undecided.
  /// Each `{}` in `message` stands for the next of `values`.
  void require(Condition condition, const Twine &message,
               ArrayRef<Size> values = {});

  /// Runs `build`, whose ops go to the end of `block`. They may use the values
  /// so far, but no later op may use theirs.
  void buildIn(Block &block, function_ref<void()> build);
  /// If the error comes from an op or a requirement, leaves it to run time as
  /// an assertion at the end of `block`, and returns true.
  bool deferError(Block &block);
  /// What each loop carried when it was last built, by its source and its
  /// values' element types.
  using CarriedTypes = DenseMap<std::pair<Location, Type>, SmallVector<Type>>;
  CarriedTypes &getCarriedTypes() { return carriedTypes; }

  Value addArgument(StringRef name, ArrayRef<int64_t> shape, Type elementType);
  void addResult(StringRef name, Value value);
  /// Hands over the module, without dead ops; or else the list of what was
  /// refused, or else the first error.
  llvm::Expected<OwningOpRef<ModuleOp>> finish();

  /// Creates a `tx` op from the arguments of its builder, or evaluates it if
  /// its operands are small and known.
  template <typename OpTy, typename... Args>
  Value create(Args &&...args) {
    return add([&] { return createChecked<OpTy>(builder, loc, args...); });
  }

  Value getConstant(const Tensor &tensor);
  /// A tensor of rank 0 that holds `value`, converted as by `tx.cast`.
  Value getScalar(Type elementType, double value);

  /// A constant vector of `int64_t` or `float`.
  template <typename T>
  Value getList(ArrayRef<T> entries) {
    Type element = builder.getF32Type();
    if constexpr (std::is_same_v<T, int64_t>)
      element = builder.getI64Type();
    auto type = RankedTensorType::get({std::ssize(entries)}, element);
    return create<ConstantOp>(type, DenseElementsAttr::get(type, entries));
  }

  Shape getShape(Value tensor) { return table.getShape(tensor); }
  SmallVector<OpFoldResult> getMixed(ArrayRef<Size> list) {
    return toOpFoldResults(getContext(), list);
  }

private:
  using Users =
      llvm::SetVector<std::string, std::vector<std::string>, llvm::StringSet<>>;

  std::string listRefusals() const;
  Value add(function_ref<FailureOr<Value>()> createOp);
  /// An error that the framework would raise only on running the node.
  Value failToRun(const Twine &message);
  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint previous) override;

  const ImportOptions &options;
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
  OpBuilder builder;
  SizeBuilder sizes;
  SizeTable table;
  Location loc;
  std::string source;
  std::optional<std::string> error;
  /// The place and the bare message of an error that `deferError` can take.
  std::optional<std::pair<Location, std::string>> deferrable;
  CarriedTypes carriedTypes;
  /// Each feature that we lack, and who uses it.
  std::map<std::string, Users> refusals;
  /// Some graphs are imported more than once, so only counting bounds these.
  int64_t sourceCount = 0;
  int64_t opCount = 0;
  SmallVector<DictionaryAttr> argumentAttrs;
  SmallVector<DictionaryAttr> resultAttrs;
  SmallVector<Value> results;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_GRAPHBUILDER_H
