// One model, behind each of the interfaces that a C program can call it by.

#ifndef TENSOR_OPT_TEST_UNIT_ENDURANCE_SUBJECT_H
#define TENSOR_OPT_TEST_UNIT_ENDURANCE_SUBJECT_H

#include "tensor-opt-c/Compiler.h"

#include <array>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace mlir::tx::test {

/// Gathers from `table`, sorts and searches it, and grows a list in a loop.
extern const std::string_view kSubjectText;

struct Inputs {
  /// The last index is out of range if `isBad`.
  Inputs(int64_t tableSize, int64_t indexCount, bool isBad = false);

  std::array<TxTensor, 2> getViews();

  std::array<int64_t, 2> sizes;
  std::vector<int32_t> table;
  std::vector<int64_t> indices;
};

/// Of one call. Recording it takes no memory.
struct Outcome {
  void setError(const char *message);
  void addResult(const TxTensor &result);
  std::string_view getError() const { return error.data(); }

  bool operator==(const Outcome &) const = default;

  std::array<char, 256> error = {};
  uint64_t checksum = 0;
};

std::ostream &operator<<(std::ostream &os, const Outcome &outcome);

class Subject {
public:
  /// `way` is a device of the C API; "loaded", for a saved library under that
  /// API; or "library", for its own ABI. Only the first use of a way compiles.
  static std::unique_ptr<Subject> open(const std::string &way);
  virtual ~Subject() = default;

  virtual Outcome call(Inputs &inputs) = 0;
};

/// Consumes `error`. Empty if it is null.
std::string takeMessage(TxError *error);

/// Null if it fails, and then `message` says why.
TxModel *compileText(std::string_view text, const char *device,
                     std::string &message);

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_ENDURANCE_SUBJECT_H
