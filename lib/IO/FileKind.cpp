// The signatures of what people give in place of a model or a tensor.

#include "tensor-opt/IO/FileKind.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>

using namespace llvm;
using namespace std::string_view_literals;

namespace mlir::tx {

static constexpr size_t kHeadSize = 4096;

namespace {
struct Magic {
  /// A `?` matches any byte.
  std::string_view start;
  StringLiteral kind;
};

/// The first occurrence of each field of a protobuf message, as far as it goes.
struct Outline {
  explicit Outline(StringRef message) {
    constexpr size_t kMaxFields = 64;
    protozero::pbf_reader reader(message.data(), message.size());
    try {
      for (size_t k = 0; k < kMaxFields && reader.next(); ++k) {
        if (reader.wire_type() == protozero::pbf_wire_type::varint) {
          numbers.try_emplace(reader.tag(), reader.get_uint64());
        } else if (reader.wire_type() ==
                   protozero::pbf_wire_type::length_delimited) {
          // A field that is cut off still counts.
          auto [field, isNew] = strings.try_emplace(reader.tag());
          protozero::data_view view = reader.get_view();
          if (isNew)
            field->second = {view.data(), view.size()};
        } else {
          reader.skip();
        }
      }
    } catch (const protozero::exception &) {
      isWhole = false;
    }
  }

  std::map<unsigned, uint64_t> numbers;
  std::map<unsigned, StringRef> strings;
  bool isWhole = true;
};
} // namespace

static constexpr Magic kMagics[] = {
    {"version https://git-lfs"sv,
     "a Git LFS pointer; fetch the file with 'git lfs pull'"},
    {"ML\xEFR"sv, kBytecodeKind},
    {"\x93NUMPY"sv, "a .npy array"},
    {"\177ELF"sv, "compiled code"},
    {"\x89PNG"sv, "a PNG image"},
    {"\xFF\xD8\xFF"sv, "a JPEG image"},
    {"RIFF????WEBP"sv, "a WebP image"},
    {"\0\0\0?ftypavi"sv, "an AVIF image"},
    {"\0\0\0?ftyphe"sv, "a HEIC image"},
    {"\0\0\0?ftypmif1"sv, "a HEIC image"},
    {"\0\0\0?ftyp"sv, "a video"},
    {"\0\0\0\x0CjP  "sv, "a JPEG 2000 image"},
    {"\0\0\0\x0CJXL "sv, "a JPEG XL image"},
    {"\xFF\x0A"sv, "a JPEG XL image"},
    {"II*\0"sv, "a TIFF image"},
    {"MM\0*"sv, "a TIFF image"},
    {"GIF8?a"sv, "a GIF image"},
    {"BM????\0\0\0\0"sv, "a BMP image"},
    {"\x1F\x8B"sv, "a gzip archive; unpack it first"},
    {"BZh?1AY&SY"sv, "a bzip2 archive; unpack it first"},
    {"\3757zXZ"sv, "an xz archive; unpack it first"},
    {"\x28\xB5\x2F\xFD"sv, "a zstd archive; unpack it first"},
    {"\x89HDF"sv, "an HDF5 file, as Keras saves; freeze it to a GraphDef"},
    {"?\0\0\0TFL3"sv, "a TensorFlow Lite model; convert it to ONNX"},
    {"?\0\0\0ORTM"sv, "a model in ONNX Runtime's own format"},
    {"GGUF?\0"sv, "a GGUF file, which holds weights but no graph"},
    {"????\0\0\0\0{\""sv,
     "a safetensors file, which holds weights but no graph"},
    {"\x80\2\x8A\x0A"sv, "a PyTorch file; export the model to ONNX"},
    {"\x80?\x95"sv, "a Python pickle"},
    {"\xFF\xFE\0\0"sv, "UTF-32 text; save it as UTF-8"},
    {"\0\0\xFE\xFF"sv, "UTF-32 text; save it as UTF-8"},
    {"\xFF\xFE"sv, kUtf16Kind},
    {"\xFE\xFF"sv, kUtf16Kind}};

static StringRef identifyMagic(StringRef bytes) {
  auto matches = [](char wanted, char found) {
    return wanted == '?' || wanted == found;
  };
  for (auto [start, kind] : kMagics)
    if (std::ranges::equal(start, bytes.take_front(start.size()), matches))
      return kind;
  constexpr size_t kTarMagicOffset = 257;
  StringRef tar = bytes.substr(kTarMagicOffset);
  if (tar.starts_with("ustar\00000"sv) || tar.starts_with("ustar  \0"sv))
    return "a tar archive; unpack it first";
  return {};
}

/// Goes by the archive's first entry.
static StringRef identifyZip(StringRef bytes) {
  constexpr size_t kNameSizeOffset = 26, kNameOffset = 30;
  if (!bytes.starts_with("PK\3\4") || bytes.size() < kNameOffset)
    return {};
  StringRef name = bytes.substr(
      kNameOffset, support::endian::read16le(bytes.data() + kNameSizeOffset));
  if (name.ends_with(".npy"))
    return "a .npz archive; save each array with numpy.save";
  // PyTorch aligns its entries with an extra field of its own.
  if (bytes.substr(kNameOffset + name.size()).starts_with("FB"))
    return "a PyTorch file; export the model to ONNX";
  if (name == "metadata.json")
    return "a Keras file; freeze the model to a GraphDef";
  return "a zip archive; unpack it first";
}

/// Protobuf has no magic number, so this goes by the fields that are always
/// there.
static StringRef identifyMessage(StringRef bytes) {
  Outline message(bytes);
  // ONNX's version and a SavedModel's, or a tensor's first size.
  if (bytes.starts_with("\x08") && message.numbers.contains(1)) {
    if (message.strings.contains(7) && !message.numbers.contains(2))
      return kOnnxKind;
    if (message.isWhole && message.numbers.contains(2))
      return "an ONNX tensor";
    if (message.isWhole && message.numbers[1] == 1 &&
        message.strings[2].starts_with("\n"))
      return "a SavedModel; freeze it, or give its folder to "
             "tensor_opt.compile";
  }
  if (!bytes.starts_with("\n"))
    return {};
  // A node has a name and an op.
  Outline node(message.strings[1]);
  bool isNode = node.isWhole && node.strings.contains(1) &&
                node.strings.contains(2) && all_of(node.strings[2], isPrint);
  return isNode ? StringRef(kGraphDefKind) : StringRef();
}

static StringRef identifyText(StringRef head) {
  auto isText = [](char c) { return isPrint(c) || isSpace(c) || !isASCII(c); };
  if (head.size() >= 4 &&
      ((!head[0] && !head[2] && head[1] && head[3]) ||
       (head[0] && head[2] && !head[1] && !head[3])) &&
      all_of(head, [&](char c) { return !c || isText(c); }))
    return "UTF-16 text without a byte-order mark; save it as UTF-8";
  if (!all_of(head, isText))
    return {};

  head.consume_front("\xEF\xBB\xBF");
  head = head.ltrim();
  for (StringRef start : {"<!doctype html", "<html", "<?xml"})
    if (head.starts_with_insensitive(start))
      return "a web page; download the file itself";
  // Protobuf's text format starts with the name of a field.
  while (head.starts_with("#"))
    head = head.split('\n').second.ltrim();
  head = head.ltrim("<{\" \t\r\n");
  StringRef field =
      head.take_while([](char c) { return isAlpha(c) || c == '_'; });
  StringRef rest = head.drop_front(field.size()).ltrim("\" ");
  if (rest.find_first_of(":{<") != 0)
    return kTextKind;
  if (is_contained({"node", "library", "versions"}, field))
    return "a graph in text format; write it with "
           "tf.io.write_graph(..., as_text=False)";
  if (is_contained({"ir_version", "irVersion"}, field))
    return "a model in one of ONNX's text formats; write it with "
           "onnx.save(..., format='protobuf')";
  return kTextKind;
}

StringRef identifyKind(StringRef bytes) {
  if (bytes.empty())
    return kEmptyKind;
  for (auto identify : {identifyMessage, identifyMagic, identifyZip})
    if (StringRef kind = identify(bytes); !kind.empty())
      return kind;
  StringRef head = bytes.take_front(kHeadSize);
  if (head.ltrim('\0').empty())
    return "a file that starts with zeros, as an unfinished download does";
  return identifyText(head);
}

Error refuseKind(StringRef bytes, const Twine &expected) {
  StringRef kind = identifyKind(bytes);
  return createStringError("not " + expected + (kind.empty() ? "" : ", but ") +
                           kind);
}

static StringRef identifyPath(StringRef path) {
  if (sys::fs::exists(path + "/saved_model.pb"))
    return "a SavedModel; freeze it, or give it to tensor_opt.compile";
  if (sys::fs::is_directory(path))
    return "a folder";
  // To read a pipe or a device may block.
  if (!sys::fs::is_regular_file(path))
    return {};
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  return buffer ? identifyKind((*buffer)->getBuffer()) : StringRef();
}

Error refuseExtension(StringRef path, const Twine &expected) {
  StringRef kind = identifyPath(path);
  return createStringError("unknown extension: expected " + expected +
                           (kind.empty() ? "" : ". This is ") + kind);
}

} // namespace mlir::tx
