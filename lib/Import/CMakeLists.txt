add_subdirectory(Common)
add_subdirectory(Onnx)
add_subdirectory(TensorFlow)
add_subdirectory(Torch)
