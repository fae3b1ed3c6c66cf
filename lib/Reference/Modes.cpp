#include "tensor-opt/Reference/Modes.h"

#include "tensor-opt/Reference/Modes.cpp.inc"
