// Several files are replaced together, or not at all.

#include "tensor-opt/IO/OutputFiles.h"

#include "Support/Interrupt.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SaveAndRestore.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <map>

namespace mlir::tx {
namespace {

class OutputFiles : public testing::Test {
protected:
  using Contents = std::map<std::string, std::string>;

  void SetUp() override {
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("outputs", path));
    folder = path.c_str();
    std::ofstream(folder / "old") << "before";
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  /// Calls `meanwhile` as each file is written, and gives the error.
  std::string writeAll(llvm::function_ref<void()> meanwhile) {
    return toString(writeFiles(
        {folder / "old", folder / "new", folder / "last"},
        [&](size_t, llvm::raw_ostream &os) {
          os << "after";
          meanwhile();
          return llvm::Error::success();
        },
        SignalHandling::None));
  }

  Contents list() const {
    Contents contents;
    for (const auto &entry : std::filesystem::directory_iterator(folder))
      if (entry.is_regular_file())
        std::ifstream(entry.path()) >> contents[entry.path().filename()];
    return contents;
  }

  std::filesystem::path folder;
};

TEST_F(OutputFiles, ReplacesAll) {
  EXPECT_EQ(writeAll([] {}), "");
  EXPECT_EQ(list(),
            (Contents{{"old", "after"}, {"new", "after"}, {"last", "after"}}));
}

TEST_F(OutputFiles, TakesBackTheFirstIfTheLastCannotBeRenamed) {
  EXPECT_EQ(
      writeAll([&] { std::filesystem::create_directory(folder / "last"); }),
      (folder / "last").string() + ": Is a directory");
  EXPECT_EQ(list(), (Contents{{"old", "before"}}));
}

TEST_F(OutputFiles, ReplacesNoneAfterAnInterrupt) {
  llvm::SaveAndRestore restore(isInterrupted);
  EXPECT_EQ(writeAll([] { isInterrupted = {[](void *) { return true; }}; }),
            "interrupted");
  EXPECT_EQ(list(), (Contents{{"old", "before"}}));
}

} // namespace
} // namespace mlir::tx
