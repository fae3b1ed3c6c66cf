// CMake needs a source file to build Precompiled.h with.
