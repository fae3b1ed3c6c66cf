find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

tx_add_library(TxIO
  FileKind.cpp Image.cpp ImageContainer.cpp JpegSegments.cpp MlirFile.cpp Npy.cpp OutputFiles.cpp
  PngChunks.cpp Stb.cpp TensorFile.cpp
  LINK TxReference)
target_include_directories(TxIO SYSTEM PRIVATE ${STB_INCLUDE_DIR})
tx_use_protozero(TxIO)
