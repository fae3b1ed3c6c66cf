// Calls lld on files in memory.

#include "Link.h"

#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/MemoryMargin.h"
#include "Compiler/Support/Threads.h"
#include "LinkKit.h"
#include "MemoryFile.h"
#include "StoredModel.h"

#include "lld/Common/Driver.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ELF/ELFObjcopy.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <fcntl.h>
#include <optional>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

namespace mlir::tx {

using Bytes = std::unique_ptr<llvm::MemoryBuffer>;

/// More than the tables and the padding that lld adds to its inputs.
constexpr size_t kLinkerAdditionBytes = 1 << 20;

namespace {
class LinkerCommand {
public:
  void add(const Twine &argument) { arguments.push_back(argument.str()); }

  /// Appends `flag` and the path of a file that holds `bytes`.
  llvm::Error addFile(StringRef bytes, StringRef flag = "") {
    llvm::Expected<MemoryFile> file = MemoryFile::create(bytes);
    if (!file)
      return file.takeError();
    add(flag + file->makePath());
    files.push_back(std::move(*file));
    inputBytes += bytes.size();
    return llvm::Error::success();
  }

  llvm::Error addFiles(ArrayRef<StringRef> contents) {
    for (StringRef bytes : contents)
      if (llvm::Error error = addFile(bytes))
        return error;
    return llvm::Error::success();
  }

  llvm::Expected<Bytes> run();

private:
  std::vector<std::string> arguments = {"ld.lld", "--threads=1",
                                        "--no-dependent-libraries"};
  std::vector<MemoryFile> files;
  size_t inputBytes = 0;
};
} // namespace

static Bytes toBytes(SmallVector<char, 0> &&bytes) {
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(bytes), /*RequiresNullTerminator=*/false);
}

/// The output goes through a pipe. For a regular file lld would write a draft
/// beside it, and install signal handlers to remove that.
llvm::Expected<Bytes> LinkerCommand::run() {
  // lld has global state, and resets LLVM's options.
  ExclusiveGuard guard;
  // Neither the reader nor lld, which maps the inputs and drafts the output,
  // may run out of memory.
  SmallVector<char, 0> output;
  output.reserve(inputBytes + kLinkerAdditionBytes);
  if (llvm::Error error = checkMemoryMargin(2 * inputBytes))
    return error;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return llvm::createStringError("cannot link the model: " +
                                   llvm::errnoAsErrorCode().message());
  add("--output=/proc/self/fd/" + Twine(ends[1]));
  auto pointers = llvm::map_to_vector(
      arguments, [](const std::string &argument) { return argument.c_str(); });
  std::optional<llvm::Error> error;
  std::thread reader = tryToStartThread([&] {
    error.emplace(llvm::sys::fs::readNativeFileToEOF(ends[0], output));
  });
  if (!reader.joinable()) {
    close(ends[0]);
    close(ends[1]);
    return llvm::createStringError(
        "cannot link the model: the system refuses to start a thread");
  }

  std::string log;
  llvm::raw_string_ostream os(log);
  lld::Result result =
      lld::lldMain(pointers, os, os, {{lld::Gnu, lld::elf::link}});
  close(ends[1]);
  reader.join();
  close(ends[0]);
  if (*error)
    return std::move(*error);
  if (result.retCode != 0)
    return llvm::createStringError("cannot link the model: " +
                                   StringRef(log).trim());
  return toBytes(std::move(output));
}

static llvm::Expected<Bytes> linkLibrary(LinkerCommand &command,
                                         const LinkKit &kit,
                                         ArrayRef<StringRef> inputs,
                                         StringRef symbol) {
  for (StringRef flag :
       {"--shared", "--as-needed", "--gc-sections", "--eh-frame-hdr",
        "--strip-all", "--no-undefined", "-Bsymbolic", "-znow"})
    command.add(flag);
  std::string exports =
      ("{ global: " + kLibrarySymbol + "; " + symbol + "; local: *; };").str();
  if (llvm::Error error = command.addFile(exports, "--version-script="))
    return error;
  if (llvm::Error error = command.addFile(kit.crtBegin))
    return error;
  if (llvm::Error error = command.addFiles(inputs))
    return error;
  if (llvm::Error error = command.addFiles(kit.lastFiles))
    return error;
  for (const std::string &argument : kit.arguments)
    command.add(argument);
  return command.run();
}

/// Hides all but `symbol`, so that a program can link several such objects.
static llvm::Expected<Bytes> linkObject(LinkerCommand &command,
                                        ArrayRef<StringRef> inputs,
                                        StringRef symbol) {
  command.add("--relocatable");
  command.add("--force-group-allocation");
  if (llvm::Error error = command.addFiles(inputs))
    return error;
  llvm::Expected<Bytes> joined = command.run();
  if (!joined)
    return joined;
  auto object = llvm::object::ELF64LEObjectFile::create(**joined);
  if (!object)
    return object.takeError();

  llvm::objcopy::ConfigManager config;
  cantFail(config.Common.SymbolsToKeepGlobal.addMatcher(
      llvm::objcopy::NameOrPattern::create(
          symbol, llvm::objcopy::MatchStyle::Literal,
          [](llvm::Error error) { return error; })));
  SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream os(bytes);
  if (llvm::Error error = llvm::objcopy::elf::executeObjcopyOnBinary(
          config.Common, config.ELF, *object, os))
    return error;
  return toBytes(std::move(bytes));
}

llvm::Expected<Bytes> linkModel(const ObjectCode &code, LinkedForm form,
                                StringRef symbol) {
  llvm::Expected<LinkKit> kit = LinkKit::get(code.cpu.triple);
  if (!kit)
    return kit.takeError();
  llvm::Expected<Bytes> description = emitStoredModel(code);
  if (!description)
    return description.takeError();
  SmallVector<StringRef> inputs;
  for (const auto &object : code.objects)
    inputs.push_back(object->getBuffer());
  inputs.push_back((*description)->getBuffer());
  std::string weights;
  if (!code.weights.getBytes().empty()) {
    weights = code.weights.emitObject(inputs.front());
    inputs.push_back(weights);
  }
  inputs.append(kit->runtime);
  LinkerCommand command;
  command.add("--undefined=" + kLibrarySymbol);
  if (symbol != kLibrarySymbol)
    command.add("--defsym=" + symbol + "=" + kLibrarySymbol);
  return form == LinkedForm::Library
             ? linkLibrary(command, *kit, inputs, symbol)
             : linkObject(command, inputs, symbol);
}

} // namespace mlir::tx
