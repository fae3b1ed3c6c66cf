# TX_SANITIZE instruments all our targets. MLIR and generated code stay as they are.

set(TX_SANITIZE "" CACHE STRING "Clang's sanitizers, such as address,undefined,fuzzer or thread")

string(REPLACE "," ";" tx_sanitizers "${TX_SANITIZE}")
# test/fuzz applies this one, to the libraries that it reaches.
set(TX_LIBFUZZER OFF)
if(fuzzer IN_LIST tx_sanitizers)
  set(TX_LIBFUZZER ON)
  list(REMOVE_ITEM tx_sanitizers fuzzer)
endif()

# tx_get_unsanitized(<variable> <static library>) names that library, or a copy without sanitizers.
function(tx_get_unsanitized variable target)
  set(${variable} ${target} PARENT_SCOPE)
  if(NOT TX_SANITIZE)
    return()
  endif()
  set(${variable} ${target}Unsanitized PARENT_SCOPE)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/)
  add_library(${target}Unsanitized STATIC ${sources})
  target_include_directories(${target}Unsanitized PRIVATE
    $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_compile_options(${target}Unsanitized PRIVATE
    -fno-sanitize=all -Wno-unused-command-line-argument)
  tx_set_flags(${target}Unsanitized)
endfunction()

if(NOT tx_sanitizers)
  return()
endif()

if(address IN_LIST tx_sanitizers)
  # Frames on the heap are slow to compile and to run.
  add_compile_options(-fsanitize-address-use-after-return=never)
endif()
list(JOIN tx_sanitizers "," tx_sanitizers)
add_compile_options(-fsanitize=${tx_sanitizers} -fno-omit-frame-pointer)
add_link_options(-fsanitize=${tx_sanitizers})
add_library(TxSanitizerDefaults OBJECT ${CMAKE_CURRENT_LIST_DIR}/SanitizerDefaults.c)
link_libraries($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:TxSanitizerDefaults>)
