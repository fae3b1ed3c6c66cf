// Models as bytes, for another process.
//
// Every release can read a compiled model's program and origin. What follows
// them is only for the build that wrote it, and others compile the program.

#include "CompiledModel.h"
#include "Compiler/Code/Executable.h"
#include "Compiler/Library/MemoryFile.h"
#include "Compiler/Storage/Archive.h"
#include "Compiler/Storage/Origin.h"
#include "Compiler/Support/ForkGuard.h"

namespace mlir::tx {

static constexpr StringLiteral kSerializedName = "the serialized model";

static llvm::Error refuseSerialized(llvm::Error reason) {
  return llvm::createStringError(kSerializedName + " " +
                                 toString(std::move(reason)));
}

void Model::serialize(function_ref<void(StringRef)> sink) const {
  writeArchive(sink, ArchiveKind::Library, [&](Encoder &encoder) {
    encoder.write(llvm::cantFail(getLibrary({}))->getBuffer());
  });
}

llvm::Expected<std::unique_ptr<Model>>
Model::deserialize(StringRef bytes, const ModelOptions &settings) {
  llvm::Expected<Decoder> decoder = Decoder::open(bytes);
  if (!decoder)
    return refuseSerialized(decoder.takeError());
  if (decoder->getKind() == ArchiveKind::Program)
    return CompiledModel::restore(*decoder, settings);
  if (decoder->getKind() != ArchiveKind::Library)
    return refuseSerialized(llvm::createStringError("is no model"));
  StringRef library;
  decoder->read(library);
  llvm::Expected<MemoryFile> file = MemoryFile::create(library);
  if (!file)
    return file.takeError();
  return loadAs(kSerializedName, file->makePath(), settings.threads);
}

void CompiledModel::serialize(function_ref<void(StringRef)> sink) const {
  std::list<VariantPtr> kept = {only};
  if (!only) {
    ForkGuard guard;
    std::scoped_lock lock(variantsMutex);
    kept = variants;
  }
  writeArchive(sink, ArchiveKind::Program, [&](Encoder &encoder) {
    const auto &[build, triple, cpu, features] = Origin::getCurrent();
    encoder.write(source, options, options.device);
    encoder.write(build, triple, cpu, features);
    encoder.write(only ? std::nullopt : std::optional(demands), kept.size());
    for (const VariantPtr &variant : kept) {
      for (const Assumption &assumption : variant->getAssumptions())
        encoder.write(assumption.shape, assumption.value);
      if (const Executable *executable = variant->getExecutable())
        encoder.write(executable->getCode());
    }
  });
  if (sourceFile)
    sourceFile->evict();
}

llvm::Expected<CompiledModel::VariantPtr>
CompiledModel::restoreVariant(Decoder &decoder) {
  std::vector<Assumption> assumptions(demands.inputs.size());
  for (Assumption &assumption : assumptions)
    decoder.read(assumption.shape, assumption.value);
  std::optional<ObjectCode> code;
  if (getDevice() != Device::Interpreter)
    decoder.read(code.emplace(ObjectCode{}));
  if (llvm::Error error = decoder.check())
    return refuseSerialized(std::move(error));
  if (code)
    return Variant::load(std::move(*code), assumptions);
  return Variant::compile(source, assume(assumptions), assumptions);
}

llvm::Expected<std::unique_ptr<Model>>
CompiledModel::restore(Decoder &decoder, const ModelOptions &settings) {
  Source source = {};
  ModelOptions options;
  options.threads = settings.threads;
  options.cache = settings.cache;
  options.showsProgress = settings.showsProgress;
  Origin origin;
  decoder.read(source, options, options.device);
  decoder.read(origin.build, origin.triple, origin.cpu, origin.features);
  if (llvm::Error error = decoder.check())
    return refuseSerialized(std::move(error));
  if (!origin.isThisBuild() ||
      (options.device != Device::Interpreter && !origin.suitsThisCpu()))
    return create(std::move(source), std::move(options));

  std::optional<InputDemands> demands;
  size_t count;
  decoder.read(demands, count);
  if (llvm::Error error = decoder.check())
    return refuseSerialized(std::move(error));
  std::unique_ptr<CompiledModel> model;
  if (llvm::Error error =
          createEmpty(std::move(source), std::move(options)).moveInto(model))
    return error;
  if (!demands) {
    llvm::Expected<VariantPtr> variant = model->restoreVariant(decoder);
    if (!variant)
      return variant.takeError();
    model->setOnlyVariant(*variant);
    return model;
  }
  model->setDemands(std::move(*demands));
  for (; count != 0; --count)
    if (llvm::Error error = model->restoreVariant(decoder).moveInto(
            model->variants.emplace_back()))
      return error;
  return model;
}

} // namespace mlir::tx
