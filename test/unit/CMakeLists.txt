find_package(GTest REQUIRED)
enable_testing()

# tx_add_unit_test(<name> <source>... [LINK <library>...])
function(tx_add_unit_test name)
  tx_add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(tensor-opt-unit-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

tx_add_unit_test(IOTests IO/ImageTest.cpp IO/NpyTest.cpp
  IO/OutputFilesTest.cpp LINK TxIO)
tx_add_unit_test(RuntimeTests
  Runtime/MemoryPoolTest.cpp Runtime/RuntimeTest.cpp Runtime/ThreadPoolTest.cpp LINK TxRuntime)
tx_add_unit_test(ReferenceTests Reference/ReferenceTest.cpp LINK TxReference)
tx_add_unit_test(InterpreterTests Interpreter/ArithTest.cpp Interpreter/InterpreterTest.cpp
  LINK TxInterpreter)

tx_add_library(TxTestProgram Compiler/Guards.cpp Compiler/Program.cpp
  LINK TxCompiler TxInterpreter GTest::gtest)
tx_add_unit_test(CompilerTests
  Compiler/Bounds.cpp Compiler/BoxBoundsTest.cpp Compiler/ExecutableTest.cpp
  Compiler/IndexBoundsTest.cpp Compiler/ProductBoundsTest.cpp Compiler/ResizeBoundsTest.cpp
  Compiler/SelectionBoundsTest.cpp Compiler/ShapeBoundsTest.cpp Compiler/WarpBoundsTest.cpp
  Compiler/WindowBoundsTest.cpp
  LINK TxTestProgram)
tx_add_unit_test(ControlFlowTests ControlFlow/BuilderTest.cpp ControlFlow/CostTest.cpp
  LINK TxImportCommon TxTestProgram)
# These replace malloc, as the sanitizers do.
if(NOT TX_SANITIZE)
  tx_add_unit_test(EnduranceTests
    Endurance/AllocationTest.cpp Endurance/Heap.cpp Endurance/LeakTest.cpp Endurance/Subject.cpp
    LINK TxCAPI ${CMAKE_DL_LIBS})
  target_link_options(EnduranceTests PRIVATE LINKER:--build-id)
endif()

tx_add_unit_test(RewriteTests
  Rewrites/ExhaustiveTest.cpp Rewrites/Graph.cpp Rewrites/Moves.cpp Rewrites/RandomGraphTest.cpp
  Rewrites/RewriteTest.cpp Rewrites/SimplestFormTest.cpp
  LINK TxInterpreter TxTransforms)

find_path(TX_Z3_INCLUDE_DIR z3++.h REQUIRED)
find_library(TX_Z3_LIBRARY z3 REQUIRED)
tx_add_unit_test(ProofTests Proofs/Prover.cpp Proofs/SliceBoundsTest.cpp
  LINK TxDialect ${TX_Z3_LIBRARY})
target_include_directories(ProofTests SYSTEM PRIVATE ${TX_Z3_INCLUDE_DIR})
tx_add_unit_test(AnalysisTests Analysis/SizesTest.cpp LINK TxAnalysis)

tx_add_unit_test(VulkanTests
  Gpu/VulkanHardwareTest.cpp Gpu/VulkanKernelTest.cpp Gpu/VulkanRuntimeTest.cpp
  LINK TxCodegenGpu TxRuntime)
target_include_directories(VulkanTests SYSTEM PRIVATE ${TX_VULKAN_INCLUDE_DIR})
target_compile_definitions(VulkanTests PRIVATE
  TX_LAVAPIPE_MANIFEST="/usr/share/vulkan/icd.d/lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json")
