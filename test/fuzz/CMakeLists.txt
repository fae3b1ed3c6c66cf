tx_add_library(TxFuzzTargets ProtobufMutator.cpp Targets.cpp TextMutator.cpp LINK TxModel)
tx_use_protozero(TxFuzzTargets)
tx_add_executable(tensor-replay ReplayMain.cpp LINK TxFuzzTargets)

# Compiled in every build, though only libFuzzer can link it.
add_library(TxFuzzHooks OBJECT LibFuzzerHooks.cpp)
tx_use_mlir_headers(TxFuzzHooks)
if(NOT TX_LIBFUZZER)
  return()
endif()

tx_add_executable(tensor-fuzz LINK TxFuzzHooks TxFuzzTargets)
target_link_options(tensor-fuzz PRIVATE -fsanitize=fuzzer)
foreach(library TxAnalysis TxDialect TxImportCommon TxImportOnnx TxImportTensorFlow TxImportTorch
    TxIO TxLimits TxModel TxReference)
  target_compile_options(${library} PRIVATE
    -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endforeach()
