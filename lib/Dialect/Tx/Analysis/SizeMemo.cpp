#include "SizeMemo.h"

#include <utility>

using namespace mlir;
using namespace mlir::tx;

static thread_local SizeMemo *currentMemo = nullptr;

SizeMemo::SizeMemo() : outer(std::exchange(currentMemo, this)) {}

SizeMemo::~SizeMemo() { currentMemo = outer; }

SizeExpr SizeMemo::recall(Value value, int64_t axis,
                          function_ref<SizeExpr()> read) {
  if (!currentMemo)
    return read();
  auto &answers = currentMemo->answers;
  if (auto found = answers.find({value, axis}); found != answers.end())
    return found->second;
  return answers.try_emplace({value, axis}, read()).first->second;
}
