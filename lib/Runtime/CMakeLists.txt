# Not tx_add_library: the runtime must not see LLVM.
find_package(Threads REQUIRED)
add_library(TxRuntime STATIC Fork.cpp MemoryPool.cpp Runtime.cpp ThreadPool.cpp)
target_include_directories(TxRuntime PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(TxRuntime PRIVATE Threads::Threads)
tx_set_flags(TxRuntime)
