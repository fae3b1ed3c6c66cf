# Installs the notices of the libraries that the wheel holds, where the system has them. LLVM's
# licence is our own.

set(folder licenses)
if(SKBUILD)
  set(folder ${SKBUILD_METADATA_DIR}/licenses)
endif()

function(tx_install_notice name pattern)
  file(GLOB notice ${pattern})
  if(notice)
    install(FILES ${notice} RENAME ${name}.txt
      DESTINATION ${folder}/third-party COMPONENT python EXCLUDE_FROM_ALL)
  endif()
endfunction()

tx_install_notice(nanobind ${nanobind_root}-*.dist-info/licenses/LICENSE)
tx_install_notice(protozero /usr/share/doc/libprotozero-dev/copyright)
tx_install_notice(stb /usr/share/doc/libstb-dev/copyright)
tx_install_notice(zlib /usr/share/doc/zlib1g-dev/copyright)
tx_install_notice(zstd /usr/share/doc/libzstd-dev/copyright)

# Part of nanobind, with a notice only at the head of its sources.
file(READ ${nanobind_root}/ext/robin_map/include/tsl/robin_map.h source)
string(REGEX MATCH "^[^#]*" notice "${source}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt "${notice}")
tx_install_notice(robin-map ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt)
