// Whether this CPU can run a stored model.

#ifndef TENSOR_OPT_LIB_RUNTIME_LIBRARY_CPUFEATURES_H
#define TENSOR_OPT_LIB_RUNTIME_LIBRARY_CPUFEATURES_H

#include <string>
#include <string_view>

namespace mlir::tx::runtime {

/// Lists those of `StoredModel::features` that generated code may use, and that
/// this CPU or its operating system lacks.
std::string findMissingFeatures(std::string_view features);

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_LIBRARY_CPUFEATURES_H
