// The `.npy` codec on files that NumPy would not write. The Python tests cover
// those that it does.

#include "tensor-opt/IO/Npy.h"

#include "gtest/gtest.h"
#include <string>
#include <vector>

using namespace mlir::tx;
using namespace std::string_literals;

static std::string makeFile(const std::string &header,
                            const std::string &elements = "") {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header +
         elements;
}

static std::string makeFile(const std::string &descr, const std::string &shape,
                            const std::string &elements) {
  return makeFile("{'descr': " + descr +
                      ", 'fortran_order': False, 'shape': " + shape + ", }\n",
                  elements);
}

static std::string getError(const std::string &bytes) {
  return llvm::toString(decodeNpy(bytes).takeError());
}

TEST(Npy, ReadsKeysInAnyOrderAndSpelling) {
  Tensor tensor = llvm::cantFail(decodeNpy(
      makeFile(R"({"shape":(2L,3L),"fortran_order":True,u"descr":">u2"})",
               "\0\1\0\4\0\2\0\5\0\3\1\0"s)));
  EXPECT_EQ(tensor.describeType(), "2x3xui16");
  EXPECT_EQ(tensor.getElements<uint16_t>().vec(),
            (std::vector<uint16_t>{1, 2, 3, 4, 5, 256}));
}

TEST(Npy, NormalizesBooleans) {
  Tensor tensor =
      llvm::cantFail(decodeNpy(makeFile("'|b1'", "(3,)", "\0\2\xFF"s)));
  EXPECT_EQ(tensor.getElements<uint8_t>().vec(),
            (std::vector<uint8_t>{0, 1, 1}));
}

TEST(Npy, RefusesEveryProperPrefix) {
  std::string file = makeFile("'<i2'", "(2,)", "abcd");
  EXPECT_EQ(getError(file), "");
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_NE(getError(file.substr(0, size)), "") << size;
}

TEST(Npy, ChecksTheLengthBeforeItAllocates) {
  EXPECT_EQ(getError(makeFile("'<f4'", "(1000000, 1000000)", "abcd")),
            "truncated: the header promises 4000000000000 bytes of elements, "
            "but 4 follow");
  EXPECT_NE(getError(makeFile("'|u1'", "(4294967296, 4294967296)", "")), "");
  EXPECT_EQ(getError(makeFile("'|u1'", "()", "ab")),
            "too long: the header promises 1 bytes of elements, but 2 follow");
}

TEST(Npy, RefusesHeadersThatDescribeNoPlainArray) {
  for (const std::string &file :
       {makeFile("None", "()", "abcd"), makeFile("'|u1'", "(-1,)", ""),
        makeFile("'|u1'", "(1 1)", "a"),
        makeFile("'|u1'", "(99999999999999999999,)", ""),
        makeFile("{'descr': '|u1', 'shape': ()}", "a"), makeFile("{'descr")})
    EXPECT_EQ(getError(file),
              "the .npy header does not describe a plain array of numbers");
}

TEST(Npy, NamesWhatItDoesNotSupport) {
  EXPECT_EQ(getError(makeFile("'<f16'", "(0,)", "")),
            "the array holds elements of an unsupported type ('<f16')");
  EXPECT_EQ(getError("\x93NUMPY\4\0\0\0\0\0"s), "unsupported .npy format 4");
}

TEST(Npy, AlignsTheElementsThatItWrites) {
  std::string file;
  llvm::raw_string_ostream os(file);
  llvm::cantFail(encodeNpy(Tensor::scalar(ElementType::U8, 'x'), os));
  EXPECT_EQ(file.size() % 64, 1U);
  EXPECT_TRUE(file.ends_with("\nx"));
}
