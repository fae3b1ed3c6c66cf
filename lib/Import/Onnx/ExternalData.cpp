// Reads the files that a model names, if they are in its folder.

#include "ExternalData.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;
using llvm::createStringError;
using llvm::Expected;

static bool isInside(StringRef file, StringRef folder) {
  return file.consume_front(folder.rtrim('/')) && file.starts_with("/");
}

/// The real path of `location`, if that is a regular file in the model's
/// folder. Where the model is a link, as in Hugging Face's cache, its data may
/// be a link into the same folder.
static Expected<std::string> resolveLocation(StringRef location,
                                             StringRef modelPath) {
  namespace fs = llvm::sys::fs;
  namespace path = llvm::sys::path;
  auto refuse = [&](const Twine &reason) {
    return createStringError("external data " + quote(location) + " " + reason);
  };
  if (location.contains('\0') || path::is_absolute(location))
    return refuse("is not a relative path");
  if (!fs::is_regular_file(modelPath))
    return refuse("has no folder to be in, since the model is not a file");

  constexpr StringLiteral kOutside =
      "is not a regular file inside the model's folder";
  // Before anything is opened, or the message would tell what exists there.
  SmallString<128> plain = location;
  path::remove_dots(plain, /*remove_dot_dot=*/true);
  if (plain.empty() || *path::begin(plain) == "..")
    return refuse(kOutside);

  SmallString<128> folder;
  SmallString<128> model;
  SmallString<128> file;
  std::error_code error = fs::real_path(
      path::has_parent_path(modelPath) ? path::parent_path(modelPath) : ".",
      folder);
  if (!error)
    error = fs::real_path(modelPath, model);
  if (!error)
    error = fs::real_path(folder + "/" + location, file);
  if (error)
    return refuse("cannot be opened: " + error.message());
  if (!isInside(file, folder) &&
      path::parent_path(file) != path::parent_path(model))
    return refuse(kOutside + ": a link leads out of it");
  if (!fs::is_regular_file(file))
    return refuse(kOutside);
  return std::string(file);
}

/// A file that may change while it is in use is copied, and not mapped.
static Expected<std::unique_ptr<llvm::MemoryBuffer>>
openLocation(StringRef location, StringRef modelPath, bool mayChange) {
  Expected<std::string> file = resolveLocation(location, modelPath);
  if (!file)
    return file.takeError();
  auto opened = llvm::MemoryBuffer::getFile(
      *file, /*IsText=*/false, /*RequiresNullTerminator=*/mayChange, mayChange);
  if (!opened)
    return createStringError("external data " + quote(location) +
                             " cannot be read: " + opened.getError().message());
  return std::move(*opened);
}

static std::string getLocation(const TensorProto &proto) {
  auto found = proto.externalData.find("location");
  return found == proto.externalData.end() ? "" : found->second.str();
}

static void collectTensors(GraphProto &graph,
                           SmallVectorImpl<TensorProto *> &tensors);

static void collectTensors(AttributeProto &attribute,
                           SmallVectorImpl<TensorProto *> &tensors) {
  tensors.append(
      {&attribute.t, &attribute.sparse.values, &attribute.sparse.indices});
  if (attribute.g)
    collectTensors(*attribute.g, tensors);
}

static void collectTensors(GraphProto &graph,
                           SmallVectorImpl<TensorProto *> &tensors) {
  llvm::append_range(tensors, llvm::make_pointer_range(graph.initializers));
  for (SparseTensorProto &sparse : graph.sparseInitializers)
    tensors.append({&sparse.values, &sparse.indices});
  for (NodeProto &node : graph.nodes)
    for (AttributeProto &attribute : node.attributes)
      collectTensors(attribute, tensors);
}

static SmallVector<TensorProto *> findExternalTensors(ModelProto &model) {
  SmallVector<TensorProto *> tensors;
  if (model.graph)
    collectTensors(*model.graph, tensors);
  for (FunctionProto &function : llvm::make_second_range(model.functions)) {
    collectTensors(function.body, tensors);
    for (AttributeProto &attribute : function.defaults)
      collectTensors(attribute, tensors);
  }
  llvm::erase_if(tensors,
                 [](TensorProto *tensor) { return !tensor->isExternal; });
  return tensors;
}

ExternalFiles tx::readExternalFiles(llvm::MemoryBufferRef model) {
  ExternalFiles files;
  std::optional<ModelProto> proto =
      llvm::expectedToOptional(parseModel(model.getBuffer()));
  if (!proto)
    return files;
  for (TensorProto *tensor : findExternalTensors(*proto))
    files[getLocation(*tensor)];
  for (auto &[location, file] : files)
    llvm::consumeError(
        openLocation(location, model.getBufferIdentifier(), /*mayChange=*/true)
            .moveInto(file));
  return files;
}

void onnx::attachExternalFiles(ModelProto &model, const ExternalFiles &files) {
  for (TensorProto *tensor : findExternalTensors(model)) {
    tensor->rawData.reset();
    if (auto found = files.find(getLocation(*tensor));
        found != files.end() && found->second)
      tensor->rawData = found->second->getBuffer();
  }
}

Expected<StringRef>
onnx::readExternal(const TensorProto &proto, StringRef modelPath,
                   uint64_t numBytes,
                   std::unique_ptr<llvm::MemoryBuffer> &buffer) {
  std::string location = getLocation(proto);
  uint64_t offset = 0;
  uint64_t length = numBytes;
  for (auto [key, value] : proto.externalData)
    if ((key == "offset" && value.getAsInteger(10, offset)) ||
        (key == "length" && value.getAsInteger(10, length)))
      return createStringError("external data has the " + key + " " +
                               quote(value) + ", which is no number of bytes");
  if (!proto.rawData)
    if (llvm::Error error =
            openLocation(location, modelPath, /*mayChange=*/false)
                .moveInto(buffer))
      return error;
  StringRef bytes = proto.rawData ? *proto.rawData : buffer->getBuffer();
  if (offset > bytes.size() || length > bytes.size() - offset)
    return createStringError("external data " + quote(location) + " has " +
                             Twine(bytes.size()) + " bytes, too few for " +
                             Twine(length) + " at offset " + Twine(offset));
  return bytes.substr(offset, length);
}
