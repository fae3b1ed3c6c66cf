// Reads protobuf's wire format. As in protobuf itself, a later value of a field
// replaces an earlier one, but messages merge: so each parser fills an existing
// object.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_WIREFORMAT_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_WIREFORMAT_H

#include "mlir/Support/LLVM.h"
#include "tensor-opt/IO/FileKind.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <stdexcept>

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

/// Runs `parse`, which may throw `std::invalid_argument`, on a file that should
/// be of the given `kind`.
inline llvm::Error parseFile(StringRef bytes, StringRef kind,
                             function_ref<void(Fields)> parse) {
  if (StringRef found = identifyKind(bytes); !found.empty() && found != kind)
    return refuseKind(bytes, kind);
  try {
    parse(Fields(bytes));
  } catch (const protozero::end_of_buffer_exception &) {
    return llvm::createStringError(
        "not " + kind + ", or a truncated one: the file ends inside a field");
  } catch (const protozero::exception &) {
    return llvm::createStringError(
        "not " + kind + ", or a damaged one: it is not valid protobuf");
  } catch (const std::invalid_argument &error) {
    return llvm::createStringError("the model is invalid: " +
                                   Twine(error.what()));
  }
  return llvm::Error::success();
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_WIREFORMAT_H
