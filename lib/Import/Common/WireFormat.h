// Reads protobuf's wire format. Malformed bytes throw `protozero::exception`.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_WIREFORMAT_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_WIREFORMAT_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <protozero/pbf_reader.hpp>

namespace mlir::tx {

/// Steps through the fields of a message. Each `read` takes the current field
/// if it has the given number and a wire type that fits, and `next` skips a
/// field that nobody took.
class Fields {
public:
  explicit Fields(StringRef bytes) : reader(bytes.data(), bytes.size()) {}

  bool next() {
    if (isPending)
      reader.skip();
    return isPending = reader.next();
  }

  bool read(unsigned number, int64_t &value) {
    if (!take(number, protozero::pbf_wire_type::varint))
      return false;
    value = reader.get_int64();
    return true;
  }
  bool read(unsigned number, float &value) {
    if (!take(number, protozero::pbf_wire_type::fixed32))
      return false;
    value = reader.get_float();
    return true;
  }
  bool read(unsigned number, double &value) {
    if (!take(number, protozero::pbf_wire_type::fixed64))
      return false;
    value = reader.get_double();
    return true;
  }
  bool read(unsigned number, StringRef &value) {
    if (!take(number, protozero::pbf_wire_type::length_delimited))
      return false;
    protozero::data_view view = reader.get_view();
    value = StringRef(view.data(), view.size());
    return true;
  }

  template <typename T>
  std::optional<T> get(unsigned number) {
    T value{};
    return read(number, value) ? std::optional(value) : std::nullopt;
  }

  /// A repeated field. Numbers may be packed or not.
  template <typename List, typename T = typename List::value_type>
  void append(unsigned number, List &list) {
    if (std::optional<T> value = get<T>(number))
      list.push_back(*value);
    if (!take(number, protozero::pbf_wire_type::length_delimited))
      return;
    if constexpr (std::is_same_v<T, float>)
      llvm::copy(reader.get_packed_float(), std::back_inserter(list));
    else if constexpr (std::is_same_v<T, double>)
      llvm::copy(reader.get_packed_double(), std::back_inserter(list));
    else if constexpr (std::is_same_v<T, int64_t>)
      llvm::copy(reader.get_packed_int64(), std::back_inserter(list));
  }

  std::optional<Fields> getMessage(unsigned number) {
    std::optional<StringRef> bytes = get<StringRef>(number);
    return bytes ? std::optional(Fields(*bytes)) : std::nullopt;
  }

private:
  bool take(unsigned number, protozero::pbf_wire_type type) {
    if (!isPending || reader.tag() != number || reader.wire_type() != type)
      return false;
    isPending = false;
    return true;
  }

  protozero::pbf_reader reader;
  bool isPending = false;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_WIREFORMAT_H
