tx_add_library(TxToolSupport ImportFlags.cpp ModelFlags.cpp LINK TxIO TxModel)
target_include_directories(TxToolSupport INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

tx_add_library(TxToolMain OutOfMemory.cpp Tools.cpp)
target_include_directories(TxToolMain INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(TxToolMain PRIVATE TX_VERSION="${PROJECT_VERSION}")
