# A project in C, which also links a further part of MLIR's C API as docs/embedding.md says.
cmake_minimum_required(VERSION 3.20)
project(CApi LANGUAGES C)

find_package(TensorOpt REQUIRED CONFIG COMPONENTS DialectCAPI)
add_executable(dialect-test dialect-test.c)
target_link_libraries(dialect-test PRIVATE $<TARGET_FILE:MLIRCAPITransforms> TensorOpt::DialectCAPI)
target_link_options(dialect-test PRIVATE LINKER:--undefined=mlirCreateTransformsCSE)
