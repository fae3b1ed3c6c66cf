set_source_files_properties(capi-test.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
tx_add_executable(capi-test capi-test.c LINK TxCAPI)
