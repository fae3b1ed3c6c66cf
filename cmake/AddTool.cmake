# A tool is a library with an entry point of tools/common/Tools.h, so that it can be an executable of
# its own and also part of the wheel's multi-call binary.

# tx_add_main(<executable> <tool>...)
function(tx_add_main target)
  set(table)
  foreach(tool IN LISTS ARGN)
    # The entry of tensor-opt is tensorOptMain.
    set(entry ${tool}Main)
    while(entry MATCHES "^(.*)-(.)(.*)$")
      string(TOUPPER ${CMAKE_MATCH_2} initial)
      set(entry ${CMAKE_MATCH_1}${initial}${CMAKE_MATCH_3})
    endwhile()
    string(APPEND table "{\"${tool}\", ${entry}},\n")
    target_link_libraries(${target} PRIVATE ${tool}-main)
  endforeach()
  file(CONFIGURE OUTPUT Tools.inc CONTENT "${table}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/common/Main.cpp)
endfunction()

# tx_add_tool(<name> <source>... [LINK <library>...])
function(tx_add_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  tx_add_library(${name}-main ${ARG_UNPARSED_ARGUMENTS} LINK TxToolMain ${ARG_LINK})
  tx_add_executable(${name})
  tx_add_main(${name} ${name})
  set_property(GLOBAL APPEND PROPERTY TX_TOOLS ${name})
endfunction()
