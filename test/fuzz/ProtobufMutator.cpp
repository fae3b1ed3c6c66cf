// Walks down a message and its donor along the same field numbers, and changes
// one field on the way.

#include "Mutators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace mlir::tx::fuzz {

using WireType = protozero::pbf_wire_type;

namespace {
struct Field {
  uint32_t number = 0;
  WireType type = WireType::varint;
  uint64_t value = 0;
  std::string bytes;
};
} // namespace

/// Empty if `bytes` are no message, but a name or an array.
static std::vector<Field> readFields(StringRef bytes) {
  std::vector<Field> fields;
  try {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size());
         reader.next();) {
      Field &field = fields.emplace_back();
      field.number = reader.tag();
      field.type = reader.wire_type();
      if (field.type == WireType::length_delimited)
        field.bytes = reader.get_string();
      else if (field.type == WireType::fixed32)
        field.value = reader.get_fixed32();
      else if (field.type == WireType::fixed64)
        field.value = reader.get_fixed64();
      else
        field.value = reader.get_uint64();
    }
  } catch (const protozero::exception &) {
    return {};
  }
  return fields;
}

static std::string writeFields(ArrayRef<Field> fields) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for (const Field &field : fields) {
    if (field.type == WireType::length_delimited)
      writer.add_bytes(field.number, field.bytes);
    else if (field.type == WireType::fixed32)
      writer.add_fixed32(field.number, field.value);
    else if (field.type == WireType::fixed64)
      writer.add_fixed64(field.number, field.value);
    else
      writer.add_uint64(field.number, field.value);
  }
  return bytes;
}

template <typename T>
static void replaceElement(std::string &array, T value, Random &random) {
  std::memcpy(&array[random.below(array.size() / sizeof(T)) * sizeof(T)],
              &value, sizeof(T));
}

/// Takes `bytes` for raw elements if their size allows it, and otherwise for
/// packed integers.
static std::string mutateArray(std::string bytes, Random &random) {
  if (bytes.empty() || bytes.size() % 4 != 0 || random.oneIn(4)) {
    std::string varint;
    protozero::add_varint_to_buffer(&varint, random.pickInteger());
    return bytes.replace(random.below(bytes.size() + 1), random.below(2),
                         varint);
  }
  if (bytes.size() % 8 == 0 && random.oneIn(2))
    replaceElement(bytes, random.pickInteger(), random);
  else if (random.oneIn(2))
    replaceElement(bytes, static_cast<int32_t>(random.pickInteger()), random);
  else
    replaceElement(bytes, random.pickFloat(), random);
  return bytes;
}

static void mutateField(Field &field, const Field &donor, Random &random) {
  if (field.type == WireType::length_delimited)
    field.bytes = mutateProtobuf(field.bytes, donor.bytes, random);
  else if (field.type == WireType::fixed32)
    field.value = llvm::bit_cast<uint32_t>(random.pickFloat());
  else if (field.type == WireType::fixed64)
    field.value = llvm::bit_cast<uint64_t, double>(random.pickFloat());
  else
    field.value = random.oneIn(4) ? random.below(25) : random.pickInteger();
}

/// Prefers long fields, which have more to change.
static size_t pickField(ArrayRef<Field> fields, Random &random) {
  size_t chosen = 0;
  size_t total = 0;
  for (auto [index, field] : llvm::enumerate(fields)) {
    size_t weight = 8 + std::min<size_t>(field.bytes.size(), 160);
    total += weight;
    if (random.below(total) < weight)
      chosen = index;
  }
  return chosen;
}

std::string mutateProtobuf(StringRef input, StringRef donor, Random &random) {
  std::vector<Field> fields = readFields(input);
  if (fields.empty()) {
    bool isName = llvm::all_of(input, llvm::isPrint);
    return isName ? donor.str() : mutateArray(input.str(), random);
  }
  auto field = fields.begin() + pickField(fields, random);
  std::vector<Field> offered = readFields(donor);
  SmallVector<Field> alike =
      llvm::filter_to_vector(offered, [&](const Field &other) {
        return other.number == field->number;
      });
  Field peer = alike.empty() ? *field : random.pick(alike);
  switch (random.below(24)) {
  case 0:
    fields.erase(field);
    break;
  case 1:
    *field = peer;
    break;
  case 2:
    fields.insert(field, offered.empty() ? peer : random.pick(offered));
    break;
  default:
    mutateField(*field, peer, random);
  }
  return writeFields(fields);
}

} // namespace mlir::tx::fuzz
