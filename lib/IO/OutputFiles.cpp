// Writes drafts beside the files, and renames them.

#include "tensor-opt/IO/OutputFiles.h"

#include "Support/AtPath.h"
#include "Support/Interrupt.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <fcntl.h>
#include <list>
#include <optional>
#include <random>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

using namespace llvm;

namespace mlir::tx {

namespace {
/// Where a path leads once its links are followed.
struct Destination {
  std::string path;
  bool isStream = false;
  /// The file that is to be replaced.
  std::optional<struct stat> old;
};

/// The new contents of a file. Where the file system allows, they have no name
/// until they are whole, so that even a process that is killed leaves nothing.
class Draft {
public:
  Draft(StringRef given, Destination destination)
      : given(given), destination(std::move(destination)) {}
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;
  ~Draft();

  Error write(function_ref<Error(raw_ostream &)> fill, SignalHandling signals);
  /// Replaces the file. `keepsOld` allows `withdraw`.
  Error publish(bool keepsOld);
  void withdraw();

  /// The path as the user spelled it.
  const StringRef given;

private:
  Destination destination;
  int descriptor = -1;
  std::string name;
  std::string oldName;
};

/// Holds back, on all threads, the signals by which a user ends a tool.
class SignalDelay {
public:
  SignalDelay() {
    struct sigaction note = {};
    note.sa_handler = [](int number) { pending = number; };
    note.sa_flags = SA_RESTART;
    for (auto [number, action] : zip_equal(kSignals, actions))
      sigaction(number, &note, &action);
  }
  SignalDelay(const SignalDelay &) = delete;
  SignalDelay &operator=(const SignalDelay &) = delete;

  ~SignalDelay() {
    for (auto [number, action] : zip_equal(kSignals, actions))
      sigaction(number, &action, nullptr);
    if (int number = pending.exchange(0))
      raise(number);
  }

private:
  static constexpr std::array kSignals = {SIGHUP, SIGINT, SIGTERM};
  static inline std::atomic<int> pending = 0;
  std::array<struct sigaction, kSignals.size()> actions;
};
} // namespace

static Error getSystemError() { return errorCodeToError(errnoAsErrorCode()); }

static Expected<Destination> findDestination(StringRef given) {
  StringRef parent = sys::path::parent_path(given);
  SmallString<128> folder;
  if (std::error_code code =
          sys::fs::real_path(parent.empty() ? "." : parent, folder))
    return createStringError("cannot open its folder: " + code.message());
  SmallString<128> path = folder;
  sys::path::append(path, sys::path::filename(given));

  // This ends a cycle of links, and leaves it to the system which are trusted.
  struct stat status;
  if (stat(path.c_str(), &status) != 0 && errno != ENOENT)
    return getSystemError();
  if (lstat(path.c_str(), &status) != 0)
    return Destination{path.c_str(), /*isStream=*/false, std::nullopt};
  if (S_ISDIR(status.st_mode))
    return createStringError("exists, and is not a regular file");
  // The links in /proc stand for descriptors, whose holders would miss a new
  // file.
  if (S_ISLNK(status.st_mode) && !folder.starts_with("/proc/")) {
    std::array<char, PATH_MAX> text;
    ssize_t length = readlink(path.c_str(), text.data(), text.size());
    if (length < 0)
      return getSystemError();
    SmallString<128> target(StringRef(text.data(), length));
    sys::path::make_absolute(folder, target);
    return findDestination(target);
  }
  if (!S_ISREG(status.st_mode))
    return Destination{path.c_str(), /*isStream=*/true, std::nullopt};
  if (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0)
    return getSystemError();
  return Destination{path.c_str(), /*isStream=*/false, status};
}

static Expected<std::vector<Destination>>
findDestinations(ArrayRef<std::string> paths) {
  std::vector<Destination> destinations;
  StringSet<> taken;
  for (StringRef path : paths) {
    if (path.empty())
      return createStringError("the name of an output is empty");
    Destination &found = destinations.emplace_back();
    if (Error error = findDestination(path).moveInto(found))
      return atPath(path, std::move(error));
    if (!found.isStream && !taken.insert(found.path).second)
      return createStringError(path + ": is given for two outputs");
  }
  return destinations;
}

Error checkFilePaths(ArrayRef<std::string> paths) {
  return findDestinations(paths).takeError();
}

bool isStream(StringRef path) {
  std::optional<Destination> found = expectedToOptional(findDestination(path));
  return found && found->isStream;
}

/// `raw_fd_ostream` ends the process over an error that it still holds.
static Error takeStreamError(raw_fd_ostream &os) {
  std::error_code code = os.error();
  os.clear_error();
  return errorCodeToError(code);
}

/// Closes `descriptor`, which is negative after a failure.
static Error writeAndClose(int descriptor,
                           function_ref<Error(raw_ostream &)> fill) {
  if (descriptor < 0)
    return getSystemError();
  raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  Error error = fill(os);
  os.close();
  Error streamError = takeStreamError(os);
  if (!error)
    return streamError;
  consumeError(std::move(streamError));
  return error;
}

static std::string makeNameBeside(StringRef path) {
  // LLVM's random numbers would repeat in the children of a fork.
  return (sys::path::parent_path(path) + "/.tensor-opt-" +
          utohexstr(std::random_device()()))
      .str();
}

Draft::~Draft() {
  if (descriptor >= 0)
    close(descriptor);
  for (const std::string &leftover : {name, oldName})
    if (!leftover.empty())
      unlink(leftover.c_str());
}

Error Draft::write(function_ref<Error(raw_ostream &)> fill,
                   SignalHandling signals) {
  const std::optional<struct stat> &old = destination.old;
  mode_t mode = old ? old->st_mode & 0777 : 0666;
  // Only through /proc can such a file get its name.
  if (sys::fs::exists("/proc/self/fd"))
    descriptor = open(sys::path::parent_path(destination.path).str().c_str(),
                      O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor < 0) {
    std::string fresh = makeNameBeside(destination.path);
    if (signals == SignalHandling::RemoveDrafts)
      sys::RemoveFileOnSignal(fresh);
    descriptor =
        open(fresh.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor < 0)
      return getSystemError();
    name = fresh;
  }
  if (old) {
    // Not every user and file system may set these.
    std::ignore = fchown(descriptor, old->st_uid, old->st_gid);
    std::ignore = fchmod(descriptor, mode);
  }
  return writeAndClose(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), fill);
}

Error Draft::publish(bool keepsOld) {
  const char *path = destination.path.c_str();
  if (name.empty()) {
    std::string self = "/proc/self/fd/" + std::to_string(descriptor);
    std::string fresh = makeNameBeside(path);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, fresh.c_str(),
               AT_SYMLINK_FOLLOW) != 0)
      return getSystemError();
    name = fresh;
  }
  if (keepsOld && destination.old)
    if (std::string fresh = makeNameBeside(path);
        link(path, fresh.c_str()) == 0)
      oldName = fresh;
  if (rename(name.c_str(), path) != 0)
    return getSystemError();
  name.clear();
  return Error::success();
}

void Draft::withdraw() {
  if (!destination.old)
    unlink(destination.path.c_str());
  else if (!oldName.empty())
    rename(std::exchange(oldName, "").c_str(), destination.path.c_str());
}

static Error publishAll(std::list<Draft> drafts) {
  for (auto draft = drafts.begin(); draft != drafts.end(); ++draft) {
    if (Error error = draft->publish(/*keepsOld=*/&*draft != &drafts.back())) {
      for (Draft &earlier : make_range(drafts.begin(), draft))
        earlier.withdraw();
      return atPath(draft->given, std::move(error));
    }
  }
  return Error::success();
}

static int openStream(const std::string &path) {
  // To open a descriptor again would lose its position, and fail for a socket.
  StringRef rest = path;
  if (int own;
      rest.consume_front("/proc/" + std::to_string(getpid()) + "/fd/") &&
      !rest.getAsInteger(10, own))
    return fcntl(own, F_DUPFD_CLOEXEC, 0);
  return open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

Error writeFiles(ArrayRef<std::string> paths,
                 function_ref<Error(size_t, raw_ostream &)> write,
                 SignalHandling signals) {
  Expected<std::vector<Destination>> destinations = findDestinations(paths);
  if (!destinations)
    return destinations.takeError();

  std::list<Draft> drafts;
  auto writeOne = [&](size_t k, const Destination &to) {
    auto fill = [&](raw_ostream &os) { return write(k, os); };
    if (!to.isStream)
      return drafts.emplace_back(paths[k], to).write(fill, signals);
    return writeAndClose(openStream(to.path), fill);
  };
  // Streams come last, since they cannot be taken back.
  for (bool streams : {false, true})
    for (auto [k, destination] : enumerate(*destinations))
      if (destination.isStream == streams)
        if (Error error = writeOne(k, destination))
          return atPath(paths[k], std::move(error));

  if (Error error = checkInterrupt())
    return error;
  std::optional<SignalDelay> delay;
  if (signals == SignalHandling::RemoveDrafts)
    delay.emplace();
  return publishAll(std::move(drafts));
}

Error flushStandardOutput() {
  outs().flush();
  if (Error error = takeStreamError(outs()))
    return atPath("standard output", std::move(error));
  return Error::success();
}

LogicalResult
writeToolOutput(StringRef tool, StringRef path,
                function_ref<LogicalResult(raw_ostream &)> write) {
  LogicalResult written = success();
  auto fill = [&](size_t, raw_ostream &os) {
    written = write(os);
    return failed(written) ? createStringError("incomplete") : Error::success();
  };
  if (path == "-")
    written = write(outs());
  Error error =
      path == "-" ? flushStandardOutput()
                  : writeFiles(path.str(), fill, SignalHandling::RemoveDrafts);
  if (!error)
    return written;
  std::string message = toString(std::move(error));
  if (succeeded(written))
    WithColor::error(errs(), tool) << message << "\n";
  return failure();
}

} // namespace mlir::tx
