add_subdirectory(tensor-opt)
add_subdirectory(tensor-run)
add_subdirectory(tensor-translate)
