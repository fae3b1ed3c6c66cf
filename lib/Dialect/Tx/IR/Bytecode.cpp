// Writes the dialect's version and attributes, and reads those of old files.

#include "Bytecode.h"

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/STLExtras.h"

#include <array>
#include <optional>

using namespace mlir;
using namespace mlir::tx;
using tx::detail::kDialectVersion;
using tx::detail::TxBytecodeInterface;

//===----------------------------------------------------------------------===//
// Versions
//===----------------------------------------------------------------------===//

using Upgrade = LogicalResult (*)(Operation *root);

/// Entry `k` turns IR of version `k + 1` into that of `k + 2`. It is null if
/// the later version only adds to the dialect.
static constexpr std::array<Upgrade, kDialectVersion - 1> kUpgrades = {};

void TxBytecodeInterface::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(kDialectVersion);
}

// MLIR calls this before it looks up the first of our ops, and before
// `readAttribute`. So a newer file is refused for its version, whatever it
// holds that we lack.
std::unique_ptr<DialectVersion>
TxBytecodeInterface::readVersion(DialectBytecodeReader &reader) const {
  uint64_t number = 0;
  if (failed(reader.readVarInt(number)))
    return nullptr;
  if (number == 0) {
    reader.emitError("the tx dialect has no version 0");
    return nullptr;
  }
  if (number > kDialectVersion) {
    reader.emitError() << "the file has version " << number
                       << " of the tx dialect, but this tensor-opt reads up to "
                       << "version " << kDialectVersion
                       << "; install a newer tensor-opt";
    return nullptr;
  }
  return std::make_unique<StoredVersion>(number);
}

LogicalResult
TxBytecodeInterface::upgradeFromVersion(Operation *root,
                                        const DialectVersion &version) const {
  uint64_t number = static_cast<const StoredVersion &>(version).number;
  for (Upgrade upgrade : llvm::drop_begin(kUpgrades, number - 1))
    if (upgrade && failed(upgrade(root)))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

namespace {
/// Stores an attribute as its mnemonic and the name of its case, which no later
/// attribute or case can shift. MLIR's fallback, the printed form, would be
/// parsed without a look at the version.
template <typename... Attrs>
struct EnumEncoding {
  static bool write(Attribute attr, DialectBytecodeWriter &writer) {
    return (writeAs<Attrs>(attr, writer) || ...);
  }

  /// Null if there is no such case.
  static Attribute find(MLIRContext *context, StringRef mnemonic,
                        StringRef name) {
    Attribute attr;
    (void)((attr = findAs<Attrs>(context, mnemonic, name)) || ...);
    return attr;
  }

private:
  template <typename Attr>
  static bool writeAs(Attribute attr, DialectBytecodeWriter &writer) {
    auto mode = dyn_cast<Attr>(attr);
    if (!mode)
      return false;
    writer.writeOwnedString(Attr::getMnemonic());
    writer.writeOwnedString(stringifyEnum(mode.getValue()));
    return true;
  }

  template <typename Attr>
  static Attribute findAs(MLIRContext *context, StringRef mnemonic,
                          StringRef name) {
    if (mnemonic != Attr::getMnemonic())
      return {};
    std::optional value = symbolizeEnum<decltype(Attr().getValue())>(name);
    return value ? Attr::get(context, *value) : Attr();
  }
};
} // namespace

using AttributeEncoding = EnumEncoding<
#define GET_ATTRDEF_LIST
#include "tensor-opt/Dialect/Tx/IR/Attributes.cpp.inc"
    >;

LogicalResult
TxBytecodeInterface::writeAttribute(Attribute attr,
                                    DialectBytecodeWriter &writer) const {
  return success(AttributeEncoding::write(attr, writer));
}

Attribute
TxBytecodeInterface::readAttribute(DialectBytecodeReader &reader) const {
  StringRef mnemonic;
  StringRef name;
  if (failed(reader.readString(mnemonic)) || failed(reader.readString(name)))
    return {};
  Attribute attr = AttributeEncoding::find(getContext(), mnemonic, name);
  if (!attr)
    reader.emitError() << "unknown attribute #tx<" << mnemonic << " " << name
                       << ">";
  return attr;
}
