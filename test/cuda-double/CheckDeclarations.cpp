// Compiles only if the runtime's own declarations agree with NVIDIA's cuda.h.

#include "Runtime/Gpu/Cuda/CudaApi.h"

#include <cuda.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace mlir::tx::runtime::cuda {

namespace {
/// A type of cuda.h, as the runtime spells it.
template <typename T>
struct Ours {
  using Type = T;
};
template <typename T>
  requires std::is_enum_v<T>
struct Ours<T> {
  using Type = std::underlying_type_t<T>;
};
template <typename T>
struct Ours<T *> {
  using Type = typename Ours<T>::Type *;
};
template <>
struct Ours<const CUmemPoolProps> {
  using Type = const PoolProperties;
};
template <typename R, typename... Parameters>
struct Ours<R(Parameters...)> {
  using Type = typename Ours<R>::Type(typename Ours<Parameters>::Type...);
};
} // namespace

#define TX_SPELL(symbol) #symbol
#define TX_EXPAND(symbol) TX_SPELL(symbol)

// cuda.h renames a function whose first version is outdated.
#define TX_CHECK_FUNCTION(name, symbol, parameters)                            \
  static_assert(                                                               \
      std::is_same_v<Ours<decltype(&::symbol)>::Type, decltype(Api::name)>);   \
  static_assert(std::string_view(#symbol) == TX_EXPAND(symbol));
TX_CUDA_FUNCTIONS(TX_CHECK_FUNCTION)
TX_CUDA_12_FUNCTIONS(TX_CHECK_FUNCTION)

#define TX_CHECK_CONSTANT(name, original, value)                               \
  static_assert((name) == (original));
TX_CUDA_CONSTANTS(TX_CHECK_CONSTANT)

static_assert(sizeof(PoolProperties) == sizeof(CUmemPoolProps));
#define TX_CHECK_FIELD(ours, theirs)                                           \
  static_assert(offsetof(PoolProperties, ours) ==                              \
                offsetof(CUmemPoolProps, theirs))
TX_CHECK_FIELD(allocationType, allocType);
TX_CHECK_FIELD(handleTypes, handleTypes);
TX_CHECK_FIELD(locationType, location.type);
TX_CHECK_FIELD(locationId, location.id);
TX_CHECK_FIELD(securityAttributes, win32SecurityAttributes);

} // namespace mlir::tx::runtime::cuda
