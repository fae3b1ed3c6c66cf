add_subdirectory(tensor-opt)
