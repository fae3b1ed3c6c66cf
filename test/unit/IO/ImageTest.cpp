// Image layouts, and damaged images. The Python tests compare with Pillow.

#include "tensor-opt/IO/Image.h"

#include "gtest/gtest.h"
#include <numeric>
#include <string>

using namespace mlir::tx;

static Tensor makeRamp(llvm::ArrayRef<int64_t> shape) {
  Tensor image = llvm::cantFail(Tensor::allocate(ElementType::U8, shape));
  llvm::MutableArrayRef<uint8_t> pixels = image.getElements<uint8_t>();
  std::iota(pixels.begin(), pixels.end(), 0);
  return image;
}

static std::string encode(decltype(encodePng) encoder, const Tensor &image) {
  std::string file;
  llvm::raw_string_ostream os(file);
  llvm::cantFail(encoder(image, os));
  return file;
}

static std::string getImageError(const std::string &file) {
  return llvm::toString(decodeImage(file).takeError());
}

TEST(Image, PngKeepsEveryChannelCount) {
  for (int64_t channels : {1, 2, 3, 4}) {
    Tensor image = makeRamp({3, 5, channels});
    Tensor decoded = llvm::cantFail(decodeImage(encode(encodePng, image)));
    EXPECT_EQ(decoded.describeType(), image.describeType());
    EXPECT_EQ(decoded.getElements<uint8_t>().vec(),
              image.getElements<uint8_t>().vec());
  }
}

TEST(Image, TakesTheLayoutOfItsTarget) {
  std::string file = encode(encodePng, makeRamp({1, 3, 5, 4}));
  auto getType = [&](ElementType type, llvm::SmallVector<int64_t, 4> shape) {
    return llvm::cantFail(decodeImage(file, {type, std::move(shape)}))
        .describeType();
  };
  EXPECT_EQ(getType(ElementType::U8, {-1, -1}), "3x5xui8");
  EXPECT_EQ(getType(ElementType::U8, {-1, -1, 3}), "3x5x3xui8");
  EXPECT_EQ(getType(ElementType::U8, {-1, -1, -1, 1}), "1x3x5x1xui8");
  // Neither the element type nor the order of axes is guessed.
  EXPECT_EQ(getType(ElementType::U16, {-1, -1, 4}), "3x5x4xui8");
  EXPECT_EQ(getType(ElementType::F32, {1, 3, 224, 224}), "1x3x5x4xui8");
}

TEST(Image, RefusesEveryProperPrefix) {
  for (auto *encoder : {encodePng, encodeJpeg}) {
    std::string file = encode(encoder, makeRamp({9, 9, 3}));
    EXPECT_EQ(getImageError(file), "");
    for (size_t size = 0; size < file.size(); ++size)
      EXPECT_NE(getImageError(file.substr(0, size)), "") << size;
  }
}

TEST(Image, RefusesAPngWithAnyByteChanged) {
  std::string file = encode(encodePng, makeRamp({4, 4, 3}));
  for (size_t at = 0; at < file.size(); ++at) {
    std::string damaged = file;
    damaged[at] ^= 1;
    EXPECT_NE(getImageError(damaged), "") << at;
  }
}

TEST(Image, RefusesAJpegWhoseHuffmanTablesWouldMisleadTheDecoder) {
  const std::string sound = encode(encodeJpeg, makeRamp({9, 9, 3}));
  size_t tables = sound.find("\xFF\xC4");
  size_t scan = sound.find("\xFF\xDA");
  size_t end = sound.size() - 2;

  std::string overlong = sound;
  // The first table's number of codes of 16 bits.
  overlong[tables + 20] = '\xFF';
  std::string tooMany =
      "damaged JPEG: a Huffman table cannot hold its 267 symbols";
  EXPECT_EQ(getImageError(overlong), tooMany);
  // Tables may also follow a scan.
  EXPECT_EQ(getImageError(std::string(sound).insert(end, overlong, tables,
                                                    scan - tables)),
            tooMany);
  EXPECT_EQ(getImageError(
                std::string(sound).insert(end, sound, tables, scan - tables)),
            "");

  for (char names : {'\x20', '\x02'}) {
    std::string undefined = sound;
    undefined[scan + 6] = names;
    EXPECT_EQ(getImageError(undefined),
              "damaged JPEG: a scan uses a Huffman table that is not defined");
  }
}

TEST(Image, RefusesToEncodeWhatIsNoImage) {
  for (const Tensor &tensor :
       {makeRamp({4}), makeRamp({0, 4, 3}), makeRamp({4, 4, 5}),
        makeRamp({2, 4, 4, 3}),
        llvm::cantFail(Tensor::allocate(ElementType::F32, {4, 4, 3}))}) {
    std::string error = llvm::toString(encodePng(tensor, llvm::nulls()));
    EXPECT_TRUE(error.starts_with("cannot write " + tensor.describeType()))
        << error;
  }
  EXPECT_EQ(llvm::toString(encodeJpeg(makeRamp({2, 2, 4}), llvm::nulls())),
            "2x2x4xui8 has an alpha channel, but JPEG has none; use .png");
  EXPECT_EQ(llvm::toString(encodeJpeg(makeRamp({1, 65536}), llvm::nulls())),
            "1x65536xui8 is too large for JPEG; use .png");
}
