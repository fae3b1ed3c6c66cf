add_library(AcmeTestPasses WrongRule.cpp)
target_include_directories(AcmeTestPasses INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(AcmeTestPasses PRIVATE Acme)

find_program(ACME_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_custom_target(check-acme
  COMMAND ${ACME_LIT} -sv ${CMAKE_CURRENT_SOURCE_DIR} --param output=${CMAKE_CURRENT_BINARY_DIR}
    --path $<TARGET_FILE_DIR:acme-opt> --path ${LLVM_TOOLS_BINARY_DIR}
  DEPENDS acme-opt
  USES_TERMINAL VERBATIM)
