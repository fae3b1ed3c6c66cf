tx_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name TxGpu" Passes.md -gen-pass-doc)
