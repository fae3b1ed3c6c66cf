# The pages under reference/ are generated, and kept in the repository so that
# they can be read without a build. A lit test fails when they are stale.
set(generated ${PROJECT_BINARY_DIR}/include/tensor-opt)
set(reference ${CMAKE_CURRENT_SOURCE_DIR}/reference)
add_custom_target(tensor-opt-docs
  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/Dialect/Tx/IR/Tx.md ${reference}/dialect.md
  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/Dialect/Tx/Transforms/Passes.md ${reference}/transforms.md
  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/Conversion/Passes.md ${reference}/conversions.md
  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/Codegen/Passes.md ${reference}/codegen.md
  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/Codegen/Gpu/Passes.md ${reference}/gpu.md
  DEPENDS tensor-opt-headers
  COMMENT "Updating docs/reference")
