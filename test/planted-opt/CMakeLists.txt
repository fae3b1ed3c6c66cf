tx_add_executable(planted-opt PlantedPatterns.cpp Toy.cpp planted-opt.cpp LINK TxCheck)
