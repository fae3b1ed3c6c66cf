tx_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name TxConversion" Passes.md -gen-pass-doc)
