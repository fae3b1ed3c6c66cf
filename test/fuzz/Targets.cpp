// Reads an input as the tools do, and checks what must hold of the result.

#include "Targets.h"

#include "Compiler/Storage/Archive.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Compiler/LoadModel.h"
#include "tensor-opt/Conversion/Passes.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "tensor-opt/IO/Image.h"
#include "tensor-opt/IO/Npy.h"
#include "tensor-opt/InitAll.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Endian.h"

#include <cstdlib>

namespace mlir::tx::fuzz {

namespace endian = llvm::support::endian;

[[noreturn]] static void reportFault(const Twine &fault) {
  llvm::errs() << "fault: " << fault << "\n";
  std::abort();
}

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

namespace {
class ProgramChecker {
public:
  ProgramChecker()
      : context(MLIRContext::Threading::DISABLED), canonicalizer(&context),
        lowering(&context, ModuleOp::getOperationName(),
                 PassManager::Nesting::Implicit) {
    DialectRegistry registry;
    registerTxDialects(registry);
    context.appendDialectRegistry(registry);
    context.printOpOnDiagnostic(false);
    context.getDiagEngine().registerHandler([this](Diagnostic &diagnostic) {
      if (error.empty())
        error = diagnostic.str();
    });
    canonicalizer.addPass(createCanonicalizerPass());
    lowering.addPass(createSimplifyPass());
    lowering.addPass(createConvertTxToLinalgPass());
    // So that a refusal can be told from invalid IR.
    lowering.enableVerifier(false);
  }

  llvm::Error check(const Source &source) {
    error.clear();
    OwningOpRef<ModuleOp> module = loadModule(source, &context);
    if (!module && error.empty())
      reportFault("the input is refused without a reason");
    if (!module)
      return llvm::createStringError(error);
    if (source.format == SourceFormat::Mlir && !parsesAgain(*module))
      reportFault("the printed module does not parse: " + error);
    if (failed(verify(*module)))
      reportFault("the imported module is invalid: " + error);
    if (failed(canonicalizer.run(*module)))
      reportFault("canonicalization fails: " + error);
    if (failed(lowering.run(*module)))
      return llvm::createStringError(error);
    if (failed(verify(*module)))
      reportFault("the lowered module is invalid: " + error);
    return llvm::Error::success();
  }

private:
  bool parsesAgain(ModuleOp module) {
    std::string text;
    llvm::raw_string_ostream os(text);
    module.print(os, OpPrintingFlags().assumeVerified());
    // Upstream reads the name `@""`, and prints this in its place.
    return StringRef(text).contains("<<INVALID EMPTY SYMBOL>>") ||
           bool(loadModule(cantFail(Source::copy(SourceFormat::Mlir, text, "")),
                           &context));
  }

  MLIRContext context;
  PassManager canonicalizer;
  PassManager lowering;
  std::string error;
};
} // namespace

template <SourceFormat Format>
static llvm::Error runProgram(StringRef input) {
  // A context costs more than most inputs, but keeps all their attributes.
  constexpr unsigned kInputsPerContext = 1000;
  static std::optional<ProgramChecker> checker;
  static unsigned count = 0;
  if (count++ % kInputsPerContext == 0)
    checker.emplace();
  // No file has this name, so external data is never looked for.
  llvm::Expected<Source> source = Source::copy(Format, input, "");
  if (!source)
    return source.takeError();
  if (Format == SourceFormat::Torch)
    source->constants = {Tensor::scalar(ElementType::I64, int64_t(2))};
  return checker->check(*source);
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

static StringRef getBytes(const Tensor &tensor) {
  return {reinterpret_cast<const char *>(tensor.getData()),
          tensor.getNumBytes()};
}

static llvm::Error runNpy(StringRef input) {
  llvm::Expected<Tensor> tensor = decodeNpy(input);
  if (!tensor)
    return tensor.takeError();
  std::string file;
  llvm::raw_string_ostream os(file);
  if (llvm::Error error = encodeNpy(*tensor, os))
    reportFault("the array cannot be written: " + toString(std::move(error)));
  std::optional<Tensor> again = llvm::expectedToOptional(decodeNpy(file));
  if (!again || again->describeType() != tensor->describeType() ||
      getBytes(*again) != getBytes(*tensor))
    reportFault("the array changes when it is written and read again");
  return llvm::Error::success();
}

/// The header of format 1 ends at a newline, and has its length before it.
static void repairNpy(std::string &file) {
  constexpr size_t kVersionAt = 6, kLengthAt = 8, kHeaderAt = 10;
  size_t end = file.find('\n', kHeaderAt);
  if (end != std::string::npos && file[kVersionAt] == 1)
    endian::write16le(&file[kLengthAt], end + 1 - kHeaderAt);
}

static llvm::Error runImage(StringRef input) {
  // The length picks what the image is converted to.
  int64_t channels = input.size() % 5;
  ImageTarget target;
  target.elementType = input.size() % 2 ? ElementType::U16 : ElementType::U8;
  target.shape.back() = channels ? channels : ShapedType::kDynamic;
  return decodeImage(input, target).takeError();
}

static uint32_t getChecksum(StringRef bytes) {
  return llvm::crc32(llvm::arrayRefFromStringRef(bytes));
}

/// A chunk is a length, a type, data, and a checksum of type and data.
static void repairPng(std::string &file) {
  if (!file.starts_with("\x89PNG"))
    return;
  for (size_t at = 8; at + 12 <= file.size();) {
    size_t length = endian::read32be(&file[at]);
    if (at + 12 + length > file.size())
      return;
    endian::write32be(&file[at + 8 + length],
                      getChecksum({&file[at + 4], 4 + length}));
    at += 12 + length;
  }
}

//===----------------------------------------------------------------------===//
// Archives
//===----------------------------------------------------------------------===//

/// Decodes each kind of value, but uses none: an archive holds machine code.
static llvm::Error runArchive(StringRef input) {
  llvm::Expected<Decoder> decoder = Decoder::open(input);
  if (!decoder)
    return decoder.takeError();
  Source source = {};
  decoder->read(source);
  if (decoder->getKind() != ArchiveKind::Module) {
    LoadOptions options;
    Device device;
    InputDemands demands;
    ObjectCode code = {};
    decoder->read(options, device, demands, code);
  }
  return decoder->check();
}

static void repairArchive(std::string &archive) {
  if (size_t end = archive.size() - sizeof(uint64_t); end < archive.size())
    endian::write64le(&archive[end], getChecksum({archive.data(), end}));
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static constexpr std::array<Target, 8> kTargets = {{
    {"archive", runArchive, nullptr, repairArchive},
    {"bytecode", runProgram<SourceFormat::Mlir>},
    {"graphdef", runProgram<SourceFormat::GraphDef>, mutateProtobuf},
    {"image", runImage, nullptr, repairPng},
    {"mlir", runProgram<SourceFormat::Mlir>, mutateText},
    {"npy", runNpy, mutateText, repairNpy},
    {"onnx", runProgram<SourceFormat::Onnx>, mutateProtobuf},
    {"torch", runProgram<SourceFormat::Torch>, mutateText},
}};

const Target &findTarget(ArrayRef<char *> arguments) {
  for (StringRef argument : arguments)
    for (const Target &target : kTargets)
      if (argument == ("--target=" + target.name).str())
        return target;
  llvm::errs() << "expected --target= and one of:";
  for (const Target &target : kTargets)
    llvm::errs() << " " << target.name;
  llvm::errs() << "\n";
  std::exit(EXIT_FAILURE);
}

} // namespace mlir::tx::fuzz
