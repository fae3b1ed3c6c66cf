include(AddTool)

add_subdirectory(common)
add_subdirectory(plugin)
add_subdirectory(tensor-compile)
add_subdirectory(tensor-lsp-server)
add_subdirectory(tensor-opt)
add_subdirectory(tensor-run)
add_subdirectory(tensor-translate)

# Takes in the tools above.
add_subdirectory(multicall)
