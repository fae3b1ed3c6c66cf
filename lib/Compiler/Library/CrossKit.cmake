# The archive that LinkKit.cpp reads: the runtime for AArch64, and what it is linked with.

option(TX_CROSS_AARCH64 "Embed the runtime for AArch64, if Clang finds that target's libstdc++" ON)

# tx_add_cross_kit(<variable>) sets the variable to the archive, or to an empty file.
function(tx_add_cross_kit variable)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/aarch64)
  file(CONFIGURE OUTPUT ${folder}/Empty CONTENT "")
  set(${variable} ${folder}/Empty PARENT_SCOPE)
  if(NOT TX_CROSS_AARCH64 OR LLVM_NATIVE_ARCH STREQUAL AArch64 OR NOT AArch64 IN_LIST LLVM_TARGETS_TO_BUILD)
    return()
  endif()

  find_program(TX_CROSS_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR})
  find_program(TX_CROSS_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
  find_program(TX_CROSS_AR llvm-ar HINTS ${LLVM_TOOLS_BINARY_DIR})
  find_program(TX_CROSS_READELF llvm-readelf HINTS ${LLVM_TOOLS_BINARY_DIR})
  set(compiler ${TX_CROSS_CLANG} --target=aarch64-linux-gnu)
  set(copied libgcc.a crtbeginS.o libc_nonshared.a crtendS.o)
  set(stubbed libstdc++.so.6 libm.so.6 libgcc_s.so.1 libpthread.so.0 libdl.so.2 libc.so.6 ld-linux-aarch64.so.1)
  # libstdc++.so comes with the headers.
  foreach(name IN LISTS copied stubbed ITEMS libstdc++.so)
    execute_process(COMMAND ${compiler} -print-file-name=${name}
      OUTPUT_VARIABLE path_${name} OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT (IS_ABSOLUTE "${path_${name}}" AND TX_CROSS_LLD AND TX_CROSS_AR AND TX_CROSS_READELF))
      message(STATUS "No Clang, LLVM tools or ${name} for AArch64: tensor-compile will not link for it")
      return()
    endif()
  endforeach()

  # As one unit, the runtime parses the standard headers once.
  set(unit)
  foreach(target TxRuntime TxLibraryAbi)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/lib/Runtime)
      string(APPEND unit "#include \"${source}\"\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/Runtime.cpp CONTENT "${unit}" @ONLY)
  set(members ${folder}/Runtime.o)
  add_custom_command(OUTPUT ${folder}/Runtime.o
    COMMAND ${compiler} -std=c++20 -O2 -fPIC -ffp-contract=off -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
      $<IF:$<BOOL:${TX_ENABLE_ASSERTIONS}>,-UNDEBUG,-DNDEBUG>
      -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/lib -idirafter ${TX_VULKAN_INCLUDE_DIR}
      -MD -MF ${folder}/Runtime.d -c ${folder}/Runtime.cpp -o ${folder}/Runtime.o
    DEPENDS ${folder}/Runtime.cpp DEPFILE ${folder}/Runtime.d
    COMMENT "Building the runtime for AArch64" VERBATIM)

  foreach(name IN LISTS copied)
    list(APPEND members ${path_${name}})
  endforeach()
  set(script ${PROJECT_SOURCE_DIR}/cmake/StubLibrary.cmake)
  foreach(name IN LISTS stubbed)
    add_custom_command(OUTPUT ${folder}/${name}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${path_${name}} -DOUTPUT=${folder}/${name}
        "-DCOMPILER=${compiler}" -DREADELF=${TX_CROSS_READELF} -P ${script}
      DEPENDS ${path_${name}} ${script} VERBATIM)
    list(APPEND members ${folder}/${name})
  endforeach()

  add_custom_command(OUTPUT ${folder}/Kit.a
    COMMAND ${CMAKE_COMMAND} -E rm -f ${folder}/Kit.a
    COMMAND ${TX_CROSS_AR} rcSD ${folder}/Kit.a ${members}
    DEPENDS ${members} VERBATIM)
  set(${variable} ${folder}/Kit.a PARENT_SCOPE)
endfunction()
