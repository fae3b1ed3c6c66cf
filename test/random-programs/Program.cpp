// A function, and inputs on which it runs.

#include "Program.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tensor-opt/IO/Npy.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

void Program::setResults(ArrayRef<Value> results) {
  func::FuncOp function = getFunction();
  Block &body = function.front();
  body.getTerminator()->setOperands(results);
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  for (unsigned k : llvm::reverse(llvm::seq(body.getNumArguments()))) {
    if (!body.getArgument(k).use_empty())
      continue;
    body.eraseArgument(k);
    for (Tensors &inputs : calls)
      inputs.erase(inputs.begin() + k);
  }
  function.setType(FunctionType::get(function.getContext(),
                                     body.getArgumentTypes(),
                                     body.getTerminator()->getOperandTypes()));
}

llvm::Error Program::save(StringRef folder, StringRef comment) const {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, error);
  for (auto [call, inputs] : llvm::enumerate(calls)) {
    for (auto [k, input] : llvm::enumerate(inputs)) {
      std::string path = llvm::formatv("{}/call{}-arg{}.npy", folder, call, k);
      if (llvm::Error error = llvm::writeToOutput(
              path, [&](raw_ostream &os) { return encodeNpy(input, os); }))
        return error;
    }
  }
  return llvm::writeToOutput((folder + "/program.mlir").str(),
                             [&](raw_ostream &os) {
                               for (StringRef line : llvm::split(comment, '\n'))
                                 os << "// " << line << "\n";
                               os << getFunction() << "\n";
                               return llvm::Error::success();
                             });
}
