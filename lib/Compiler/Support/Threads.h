// Starts threads where the system may refuse them, as a container's limit does.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_THREADS_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_THREADS_H

#include <functional>
#include <thread>

namespace mlir::tx {

/// The thread is not joinable if it was refused.
std::thread tryToStartThread(std::function<void()> work);

/// How many of `wanted` more threads can live at once, as of now.
unsigned countAvailableThreads(unsigned wanted);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_THREADS_H
