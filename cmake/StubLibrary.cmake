# Writes a shared library that has the symbols and versions of another, and none of its code.
# cmake -DINPUT=<library> -DOUTPUT=<stub> -DCOMPILER=<command> -DREADELF=<program> -P StubLibrary.cmake

execute_process(COMMAND ${READELF} --dyn-syms --wide ${INPUT}
  OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
# Only what is defined, in its default version.
set(row "(FUNC|OBJECT|TLS) +[A-Z]+ +DEFAULT +[0-9]+ ([A-Za-z0-9_]+)@@([A-Za-z0-9_.]+)")
string(REGEX MATCHALL "${row}" symbols "${table}")

set(code "")
# lld refuses an empty script, and libdl is empty since glibc 2.34.
set(script "STUB {};\n")
set(versions "")
set(section_FUNC .text)
set(section_OBJECT .data)
set(section_TLS .tbss)
foreach(symbol IN LISTS symbols)
  string(REGEX MATCH "${row}" symbol "${symbol}")
  set(kind ${CMAKE_MATCH_1})
  set(name ${CMAKE_MATCH_2})
  string(APPEND code ".section ${section_${kind}}; .globl ${name}; .type ${name}, STT_${kind}; ${name}:\n")
  string(APPEND names_${CMAKE_MATCH_3} "${name}; ")
  list(APPEND versions ${CMAKE_MATCH_3})
endforeach()
list(REMOVE_DUPLICATES versions)
foreach(version IN LISTS versions)
  string(APPEND script "${version} { ${names_${version}}};\n")
endforeach()

file(WRITE ${OUTPUT}.s "${code}")
file(WRITE ${OUTPUT}.map "${script}")
cmake_path(GET OUTPUT FILENAME soname)
execute_process(COMMAND ${COMPILER} -shared -nostdlib -fuse-ld=lld -s -Wl,-soname,${soname}
  -Xlinker --version-script=${OUTPUT}.map ${OUTPUT}.s -o ${OUTPUT} COMMAND_ERROR_IS_FATAL ANY)
