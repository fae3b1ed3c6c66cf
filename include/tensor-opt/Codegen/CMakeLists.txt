tx_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name TxCodegen" Passes.md -gen-pass-doc)
add_subdirectory(Gpu)
