tx_tablegen(Interfaces.td
  Interfaces.h.inc -gen-op-interface-decls
  Interfaces.cpp.inc -gen-op-interface-defs)
tx_tablegen(Tx.td
  Dialect.h.inc "-gen-dialect-decls -dialect=tx"
  Dialect.cpp.inc "-gen-dialect-defs -dialect=tx"
  Attributes.h.inc "-gen-attrdef-decls -attrdefs-dialect=tx"
  Attributes.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=tx"
  Ops.h.inc -gen-op-decls
  Ops.cpp.inc -gen-op-defs
  Tx.md "-gen-dialect-doc -dialect=tx")
