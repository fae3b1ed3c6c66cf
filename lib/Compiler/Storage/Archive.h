// The binary form of cache entries and of serialized models and modules.

#ifndef TENSOR_OPT_LIB_COMPILER_STORAGE_ARCHIVE_H
#define TENSOR_OPT_LIB_COMPILER_STORAGE_ARCHIVE_H

#include "Compiler/Code/ObjectCode.h"

#include "tensor-opt/Compiler/LoadModel.h"

#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <type_traits>

namespace mlir::tx {

/// An archive is a signature, a version, its kind, values and a CRC-32. These
/// numbers are stored, as are those of the enums among the values.
enum class ArchiveKind : uint8_t { Module, Program, Library, CacheEntry };

template <typename T>
concept ArchivedNumber = std::is_integral_v<T> || std::is_enum_v<T>;

using ByteSink = function_ref<void(StringRef)>;

/// A number takes 8 bytes, little-endian, and a collection begins with its
/// size. Large values go to the sink as they are, without a copy.
class Encoder {
public:
  explicit Encoder(ByteSink sink) : sink(sink) {}

  template <typename... Ts>
  void write(const Ts &...values) {
    (put(values), ...);
  }

private:
  void putNumber(uint64_t number);
  void put(StringRef bytes);
  void put(const std::string &bytes) { put(StringRef(bytes)); }
  void put(const Tensor &tensor);
  void put(const ValueInfo &info);
  void put(const Source &source);
  void put(const LoadOptions &options);
  void put(const InputDemands &demands);
  void put(const ObjectCode &code);

  template <ArchivedNumber T>
  void put(T number) {
    putNumber(static_cast<uint64_t>(number));
  }
  template <typename T>
  void put(const std::optional<T> &value) {
    put(value.has_value());
    if (value)
      put(*value);
  }
  template <typename T>
  void put(const std::pair<const std::string, T> &entry) {
    write(entry.first, entry.second);
  }
  template <typename Range>
    requires requires(const Range &range) { range.begin(); }
  void put(const Range &range) {
    put(range.size());
    for (const auto &element : range)
      put(element);
  }

  ByteSink sink;
};

void writeArchive(ByteSink sink, ArchiveKind kind,
                  function_ref<void(Encoder &)> writeValues);

/// Reads what an `Encoder` wrote. After a fault, the values are meaningless
/// until `check` has said so.
class Decoder {
public:
  /// Fails unless `archive` is whole, unchanged and of a known version. It must
  /// outlive the decoder, and each `StringRef` that is read.
  static llvm::Expected<Decoder> open(StringRef archive);

  ArchiveKind getKind() const { return kind; }

  template <typename... Ts>
  void read(Ts &...values) {
    (get(values), ...);
  }

  llvm::Error check() const;

private:
  explicit Decoder(StringRef bytes) : rest(bytes) {}

  void fail(const Twine &reason = "its values are inconsistent");
  StringRef take(uint64_t count);
  uint64_t getNumber();
  void get(StringRef &bytes) { bytes = take(getNumber()); }
  void get(std::string &bytes) { bytes = take(getNumber()); }
  void get(ValueInfo &info);
  void get(Source &source);
  void get(LoadOptions &options);
  void get(InputDemands &demands);
  void get(ObjectCode &code);
  void get(Tensor &tensor);
  void get(ElementType &type) { type = getEnum(ElementType::F64); }
  void get(Device &device) { device = getEnum(Device::Interpreter); }

  template <typename Enum>
  Enum getEnum(Enum last) {
    uint64_t number = getNumber();
    if (number <= static_cast<uint64_t>(last))
      return static_cast<Enum>(number);
    fail();
    return last;
  }
  template <typename T>
  T getValue() {
    T value = [] {
      if constexpr (std::is_same_v<T, Tensor>)
        return Tensor(ElementType::I1, {0}, nullptr);
      else
        return T();
    }();
    get(value);
    return value;
  }
  void repeat(function_ref<void()> getElement);

  template <std::integral T>
  void get(T &number) {
    number = static_cast<T>(getNumber());
  }
  template <typename T>
  void get(std::optional<T> &value) {
    if (getNumber())
      value = getValue<T>();
  }
  template <typename T>
  void get(std::map<std::string, T> &map) {
    repeat([&] {
      auto key = getValue<std::string>();
      map.emplace(std::move(key), getValue<T>());
    });
  }
  template <typename Range, typename T = typename Range::value_type>
  void get(Range &range) {
    repeat([&] { range.insert(range.end(), getValue<T>()); });
  }

  StringRef rest;
  ArchiveKind kind = {};
  std::string fault;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_STORAGE_ARCHIVE_H
