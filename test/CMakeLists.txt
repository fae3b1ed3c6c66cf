find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(TX_LIT NAMES lit llvm-lit lit-22 HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(has_plugin False)
if(TARGET TensorOptPlugin)
  set(has_plugin True)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(tensor-opt-unit-tests)
add_subdirectory(CAPI)
add_subdirectory(cuda-double)
add_subdirectory(fuzz)
add_subdirectory(planted-opt)
add_subdirectory(random-programs)
add_subdirectory(unit)

add_custom_target(check-tensor-opt
  COMMAND ${TX_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_CTEST_COMMAND} --test-dir ${CMAKE_CURRENT_BINARY_DIR}/unit --output-on-failure
  DEPENDS capi-test dialect-test planted-opt random-programs tensor-compile tensor-lsp-server
    tensor-opt tensor-replay tensor-run tensor-translate tensor-opt-unit-tests
  COMMENT "Running the lit and unit tests"
  USES_TERMINAL)
if(TARGET cuda-double)
  add_dependencies(check-tensor-opt cuda-double)
endif()
if(has_plugin)
  add_dependencies(check-tensor-opt TensorOptPlugin)
endif()
