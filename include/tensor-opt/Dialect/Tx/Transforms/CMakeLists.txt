tx_tablegen(Passes.td Passes.h.inc "-gen-pass-decls -name TxTransforms" Passes.md -gen-pass-doc)
