add_subdirectory(tensor-opt)
add_subdirectory(tensor-run)
