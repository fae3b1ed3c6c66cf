// A `.npy` file is a magic string, a Python dictionary, then the elements.

#include "tensor-opt/IO/Npy.h"

#include "Reference/Strided.h"
#include "tensor-opt/IO/FileKind.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <array>
#include <optional>

using namespace llvm;

namespace mlir::tx {

static constexpr StringLiteral kMagic = "\x93NUMPY";
static constexpr size_t kHeaderAlignment = 64;
static constexpr char kNativeOrder =
    endianness::native == endianness::little ? '<' : '>';

namespace {
struct Dtype {
  ElementType type;
  StringLiteral code;
};

struct Header {
  StringRef descr;
  bool fortranOrder = false;
  SmallVector<int64_t> shape;
};

/// Parses as much of Python's literals as NumPy writes.
class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  std::optional<Header> parse() {
    Header header;
    bool hasDescr = false, hasOrder = false, hasShape = false;
    auto parseEntry = [&] {
      StringRef key;
      if (!parseString(key) || !consume(":"))
        return false;
      if (key == "descr")
        return hasDescr = parseString(header.descr);
      if (key == "fortran_order")
        return hasOrder = parseBool(header.fortranOrder);
      if (key == "shape")
        return hasShape =
                   parseList("(", ")", [&] { return parseSize(header.shape); });
      return false;
    };
    if (parseList("{", "}", parseEntry) && hasDescr && hasOrder && hasShape)
      return header;
    return std::nullopt;
  }

private:
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool parseList(StringRef open, StringRef close,
                 function_ref<bool()> parseItem) {
    if (!consume(open))
      return false;
    while (!consume(close)) {
      if (!parseItem())
        return false;
      if (!consume(","))
        return consume(close);
    }
    return true;
  }

  bool parseString(StringRef &text) {
    consume("u"); // Python 2's prefix.
    for (StringRef quote : {"'", "\""}) {
      if (consume(quote)) {
        std::tie(text, rest) = rest.split(quote);
        return all_of(text, isPrint);
      }
    }
    return false;
  }

  bool parseBool(bool &value) {
    value = consume("True");
    return value || consume("False");
  }

  bool parseSize(SmallVectorImpl<int64_t> &shape) {
    int64_t size;
    if (rest.consumeInteger(10, size) || size < 0)
      return false;
    shape.push_back(size);
    consume("L"); // Python 2's suffix.
    return true;
  }

  StringRef rest;
};
} // namespace

static constexpr std::array<Dtype, 13> kDtypes = {{{ElementType::I1, "b1"},
                                                   {ElementType::I8, "i1"},
                                                   {ElementType::I16, "i2"},
                                                   {ElementType::I32, "i4"},
                                                   {ElementType::I64, "i8"},
                                                   {ElementType::U8, "u1"},
                                                   {ElementType::U16, "u2"},
                                                   {ElementType::U32, "u4"},
                                                   {ElementType::U64, "u8"},
                                                   {ElementType::F16, "f2"},
                                                   {ElementType::BF16, "V2"},
                                                   {ElementType::F32, "f4"},
                                                   {ElementType::F64, "f8"}}};

/// Leaves the elements in `bytes`.
static Expected<Header> consumeHeader(StringRef &bytes) {
  if (!bytes.consume_front(kMagic))
    return refuseKind(bytes, "a .npy file");
  // No header is shorter than a version and the longer of the length fields.
  if (bytes.size() < 6)
    return createStringError("truncated .npy header");
  unsigned version = bytes.bytes_begin()[0];
  if (version < 1 || version > 3)
    return createStringError("unsupported .npy format %u", version);
  size_t length = version == 1 ? support::endian::read16le(bytes.data() + 2)
                               : support::endian::read32le(bytes.data() + 2);
  bytes = bytes.drop_front(version == 1 ? 4 : 6);
  if (bytes.size() < length)
    return createStringError("truncated .npy header");
  StringRef text = bytes.take_front(length);
  if (text.starts_with("{'descr': ["))
    return createStringError(
        "the array is structured; save each of its fields by itself");
  std::optional<Header> header = HeaderParser(text).parse();
  if (!header)
    return createStringError(
        "the .npy header does not describe a plain array of numbers");
  if (std::ssize(header->shape) > kMaxRank)
    return createStringError(formatv("rank {0} exceeds the limit of {1}",
                                     header->shape.size(), kMaxRank));
  bytes = bytes.drop_front(length);
  return *header;
}

/// Unsigned, because the strides of an empty array may overflow unused.
static SmallVector<int64_t> getStrides(const Header &header) {
  size_t rank = header.shape.size();
  SmallVector<int64_t> strides(rank);
  uint64_t stride = 1;
  for (size_t k = 0; k < rank; ++k) {
    size_t axis = header.fortranOrder ? k : rank - 1 - k;
    strides[axis] = static_cast<int64_t>(stride);
    stride *= header.shape[axis];
  }
  return strides;
}

static StringRef describeUnsupported(StringRef code) {
  return StringSwitch<StringRef>(code.take_front())
      .Case("O", "Python objects, as from a ragged list or a dict")
      .Cases({"S", "U"}, "strings")
      .Cases({"M", "m"}, "dates or durations")
      .Case("c", "complex numbers")
      .Default("elements of an unsupported type");
}

Expected<Tensor> decodeNpy(StringRef bytes) {
  Expected<Header> header = consumeHeader(bytes);
  if (!header)
    return header.takeError();
  StringRef code = header->descr.ltrim("<>|=");
  const auto *dtype = std::ranges::find(kDtypes, code, &Dtype::code);
  if (dtype == kDtypes.end())
    return createStringError("the array holds " + describeUnsupported(code) +
                             " ('" + header->descr + "')");

  size_t width = getByteWidth(dtype->type);
  uint64_t needed = width;
  for (int64_t size : header->shape)
    needed = SaturatingMultiply<uint64_t>(needed, size);
  if (bytes.substr(needed).starts_with(kMagic))
    return createStringError("holds several arrays; save each to its own file");
  if (bytes.size() != needed)
    return createStringError(formatv(
        "{0}: the header promises {1} bytes of elements, but {2} follow",
        bytes.size() < needed ? "truncated" : "too long", needed,
        bytes.size()));

  Expected<Tensor> tensor = copyStrided(dtype->type, header->shape,
                                        bytes.data(), getStrides(*header));
  if (!tensor)
    return tensor;
  std::byte *data = tensor->getData();
  if (header->descr.front() == (kNativeOrder == '<' ? '>' : '<'))
    for (size_t at = 0; at < needed; at += width)
      std::reverse(data + at, data + at + width);
  // NumPy counts any nonzero byte as true.
  if (dtype->type == ElementType::I1)
    for (uint8_t &element : tensor->getElements<uint8_t>())
      element = element != 0;
  return tensor;
}

Error encodeNpy(const Tensor &tensor, raw_ostream &os) {
  if (tensor.getRank() > kMaxRank)
    return createStringError(formatv("rank {0} exceeds the limit of {1}",
                                     tensor.getRank(), kMaxRank));
  ElementType type = tensor.getElementType();
  std::string header;
  raw_string_ostream text(header);
  text << "{'descr': '" << (getByteWidth(type) == 1 ? '|' : kNativeOrder)
       << std::ranges::find(kDtypes, type, &Dtype::type)->code
       << "', 'fortran_order': False, 'shape': (";
  interleaveComma(tensor.getShape(), text);
  text << (tensor.getRank() == 1 ? ",), }" : "), }");
  // The magic, the version, the length and a newline surround the text.
  size_t unpadded = kMagic.size() + 4 + header.size() + 1;
  text.indent(alignTo(unpadded, kHeaderAlignment) - unpadded) << '\n';

  os << kMagic << '\1' << '\0';
  support::endian::write<uint16_t>(os, header.size(), endianness::little);
  os << header;
  os.write(reinterpret_cast<const char *>(tensor.getData()),
           tensor.getNumBytes());
  return Error::success();
}

} // namespace mlir::tx
