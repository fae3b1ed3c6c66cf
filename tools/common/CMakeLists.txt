tx_add_library(TxToolSupport ModelFlags.cpp LINK TxIO TxModel)
target_include_directories(TxToolSupport INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
