add_subdirectory(Dialect/Tx/IR)
add_subdirectory(Interpreter)
add_subdirectory(Reference)
add_subdirectory(Runtime)
