tx_tablegen(Modes.td Modes.h.inc -gen-enum-decls Modes.cpp.inc -gen-enum-defs)
