set_source_files_properties(capi-test.c dialect-test.c PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
tx_add_executable(capi-test capi-test.c LINK TxCAPI)
tx_add_executable(dialect-test dialect-test.c LINK TxCAPIDialect)
