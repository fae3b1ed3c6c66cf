# The targets TensorOpt::*, which other projects link, and what `cmake --install` installs.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Sets `result` to `target` and all that it links.
function(tx_get_linked target result)
  set(found)
  set(pending ${target})
  while(pending)
    list(POP_FRONT pending next)
    if(TARGET ${next} AND NOT next IN_LIST found)
      list(APPEND found ${next})
      get_property(linked TARGET ${next} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(TRANSFORM linked REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1")
      list(APPEND pending ${linked})
    endif()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# tx_add_component(<name> <library>...) makes TensorOpt::<name>. The libraries behind it are
# installed too, but their names may change.
macro(tx_add_component name)
  add_library(TxPublic${name} INTERFACE)
  add_library(TensorOpt::${name} ALIAS TxPublic${name})
  set_target_properties(TxPublic${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(TxPublic${name} INTERFACE ${ARGN})
  tx_get_linked(TxPublic${name} linked)
  list(APPEND libraries ${linked})
  if(TensorOpt::LLD IN_LIST linked)
    list(APPEND components_with_lld ${name})
  endif()
endmacro()

set(libraries)
set(components_with_lld)
tx_add_component(Dialect TxAnalysis TxDialect)
tx_add_component(Transforms TxTransforms)
tx_add_component(Conversions TxToLinalg TxUpstreamToTx)
tx_add_component(Codegen TxCodegenGpu)
tx_add_component(InitAll TxInitAll)
tx_add_component(Importers TxImportOnnx TxImportTensorFlow TxImportTorch)
tx_add_component(Interpreter TxInterpreter)
tx_add_component(Check TxCheck)
tx_add_component(Compiler TxModel)
tx_add_component(CAPI TxCAPI)
tx_add_component(DialectCAPI TxCAPIDialect)
list(FILTER libraries INCLUDE REGEX ^Tx)
list(REMOVE_DUPLICATES libraries)

get_property(programs GLOBAL PROPERTY TX_TOOLS)
foreach(tool IN LISTS programs)
  add_executable(TensorOpt::${tool} ALIAS ${tool})
endforeach()
if(TARGET TensorOptPlugin)
  add_library(TensorOpt::Plugin ALIAS TensorOptPlugin)
  set_target_properties(TensorOptPlugin PROPERTIES EXPORT_NAME Plugin)
  list(APPEND programs TensorOptPlugin)
endif()

set(TensorOpt_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/include CACHE INTERNAL "Holds the .td files")

if(NOT TX_INSTALL)
  return()
endif()

# libMLIR need not be on the loader's path.
set_target_properties(${programs} PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${libraries} ${programs} EXPORT TensorOptTargets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tensor-opt)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/TensorOpt)
set(config ${PROJECT_BINARY_DIR}/CMakeFiles/TensorOptConfig)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/TensorOptConfig.cmake.in ${config}.cmake
  INSTALL_DESTINATION ${destination} PATH_VARS CMAKE_INSTALL_INCLUDEDIR
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${config}Version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT TensorOptTargets NAMESPACE TensorOpt:: DESTINATION ${destination})
install(FILES ${config}.cmake ${config}Version.cmake
  ${CMAKE_CURRENT_LIST_DIR}/TensorOptDependencies.cmake DESTINATION ${destination})
