// The dialect's version, and its encoding in MLIR bytecode.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_IR_BYTECODE_H
#define TENSOR_OPT_LIB_DIALECT_TX_IR_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

#include <cstdint>
#include <memory>

namespace mlir::tx::detail {

/// What we write, and the newest that we read. docs/compatibility.md says when
/// it goes up.
inline constexpr uint64_t kDialectVersion = 1;

/// The version of a file that is being read, from 1 to `kDialectVersion`.
struct StoredVersion : DialectVersion {
  explicit StoredVersion(uint64_t number) : number(number) {}
  uint64_t number;
};

struct TxBytecodeInterface : BytecodeDialectInterface {
  explicit TxBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final;
  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final;
  LogicalResult upgradeFromVersion(Operation *root,
                                   const DialectVersion &version) const final;

  LogicalResult writeAttribute(Attribute attr,
                               DialectBytecodeWriter &writer) const final;
  Attribute readAttribute(DialectBytecodeReader &reader) const final;
};

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_IR_BYTECODE_H
