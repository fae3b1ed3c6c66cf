// Frames an archive, and states the fields of each value. A change to what a
// model or a module stores for other builds needs a new version.

#include "Archive.h"

#include "Support/CopyToBuffer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Endian.h"

#include <array>

namespace mlir::tx {

namespace endian = llvm::support::endian;

static constexpr StringLiteral kArchiveSignature = "\x89TXARCH\n";
static constexpr uint64_t kArchiveVersion = 1;
static constexpr size_t kNumberSize = sizeof(uint64_t);

void writeArchive(ByteSink sink, ArchiveKind kind,
                  function_ref<void(Encoder &)> writeValues) {
  uint32_t checksum = 0;
  auto sumAndPass = [&](StringRef bytes) {
    checksum = llvm::crc32(checksum, llvm::arrayRefFromStringRef(bytes));
    sink(bytes);
  };
  sumAndPass(kArchiveSignature);
  Encoder encoder(sumAndPass);
  encoder.write(kArchiveVersion, kind);
  writeValues(encoder);
  Encoder(sink).write(checksum);
}

llvm::Expected<Decoder> Decoder::open(StringRef archive) {
  if (!archive.starts_with(kArchiveSignature))
    return llvm::createStringError("is damaged, or is not from tensor-opt");
  // Every version ends in the checksum, so damage is not taken for a release.
  StringRef summed = archive.drop_back(kNumberSize);
  if (endian::read64le(summed.end()) !=
      llvm::crc32(llvm::arrayRefFromStringRef(summed)))
    return llvm::createStringError(
        "is truncated or damaged: its checksum is wrong");
  Decoder decoder(summed.substr(kArchiveSignature.size()));
  if (uint64_t version = decoder.getNumber(); version > kArchiveVersion)
    return llvm::createStringError(
        "is from a newer release: its format has version " + Twine(version) +
        ", but this release knows none above " + Twine(kArchiveVersion));
  decoder.kind = decoder.getEnum(ArchiveKind::CacheEntry);
  if (llvm::Error error = decoder.check())
    return error;
  return decoder;
}

void Decoder::fail(const Twine &reason) {
  if (fault.empty())
    fault = reason.str();
  rest = {};
}

llvm::Error Decoder::check() const {
  if (fault.empty())
    return llvm::Error::success();
  return llvm::createStringError("cannot be read: " + fault);
}

StringRef Decoder::take(uint64_t count) {
  if (count > rest.size())
    fail();
  StringRef taken = rest.take_front(count);
  rest = rest.substr(count);
  return taken;
}

void Decoder::repeat(function_ref<void()> getElement) {
  for (uint64_t count = getNumber(); count != 0 && fault.empty(); --count)
    getElement();
}

void Encoder::putNumber(uint64_t number) {
  std::array<char, kNumberSize> bytes;
  endian::write64le(bytes.data(), number);
  sink({bytes.data(), bytes.size()});
}

uint64_t Decoder::getNumber() {
  StringRef bytes = take(kNumberSize);
  return fault.empty() ? endian::read64le(bytes.data()) : 0;
}

void Encoder::put(StringRef bytes) {
  put(bytes.size());
  if (!bytes.empty())
    sink(bytes);
}

void Encoder::put(const Tensor &tensor) {
  write(tensor.getElementType(), tensor.getShape(),
        StringRef(reinterpret_cast<const char *>(tensor.getData()),
                  tensor.getNumBytes()));
}

void Decoder::get(Tensor &tensor) {
  ElementType type;
  SmallVector<int64_t> shape;
  StringRef bytes;
  read(type, shape, bytes);
  if (llvm::Error error = Tensor::allocate(type, shape).moveInto(tensor))
    return fail(toString(std::move(error)));
  if (bytes.size() != tensor.getNumBytes())
    return fail();
  llvm::copy(bytes, reinterpret_cast<char *>(tensor.getData()));
}

void Encoder::put(const ValueInfo &info) {
  write(info.name, info.elementType, info.shape);
}

void Decoder::get(ValueInfo &info) {
  read(info.name, info.elementType, info.shape);
}

void Encoder::put(const Source &source) {
  std::map<std::string, std::optional<StringRef>> files;
  for (const auto &[name, file] : source.externalFiles)
    files[name] = file ? std::optional(file->getBuffer()) : std::nullopt;
  write(source.format, source.getName(), source.buffer->getBuffer(),
        source.constants, files);
}

void Decoder::get(Source &source) {
  SourceFormat format = getEnum(SourceFormat::Torch);
  StringRef name, bytes;
  read(name, bytes);
  source = {format, copyToBuffer(bytes, name), {}, {}};
  std::map<std::string, std::optional<StringRef>> files;
  read(source.constants, files);
  for (const auto &[location, file] : files)
    source.externalFiles[location] = file ? copyToBuffer(*file) : nullptr;
}

void Encoder::put(const LoadOptions &options) {
  write(options.entry, options.outputs, options.shapes, options.bindings);
}

void Decoder::get(LoadOptions &options) {
  read(options.entry, options.outputs, options.shapes, options.bindings);
}

void Encoder::put(const InputDemands &demands) {
  write(demands.ranks, demands.shapes, demands.values, demands.inputs);
}

void Decoder::get(InputDemands &demands) {
  read(demands.ranks, demands.shapes, demands.values, demands.inputs);
}

/// Only code for the host is stored, so the CPU is left out.
void Encoder::put(const ObjectCode &code) {
  write(code.device, code.signature.inputs, code.signature.results,
        code.objects.size());
  for (const auto &object : code.objects)
    write(object->getBuffer());
  write(code.weights.getBytes());
}

void Decoder::get(ObjectCode &code) {
  read(code.device, code.signature.inputs, code.signature.results);
  repeat([&] { code.objects.push_back(copyToBuffer(getValue<StringRef>())); });
  if (llvm::Error error =
          Weights::copy(getValue<StringRef>()).moveInto(code.weights))
    fail(toString(std::move(error)));
}

} // namespace mlir::tx
