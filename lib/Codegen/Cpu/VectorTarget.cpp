// Reads a CPU's abilities from LLVM, and picks its permute instruction.

#include "VectorTarget.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::tx;
using Isa = VectorTarget::Isa;

static Isa findIsa(const llvm::MCSubtargetInfo &cpu) {
  if (cpu.getTargetTriple().isAArch64())
    return cpu.checkFeatures("+neon") ? Isa::Neon : Isa::Other;
  if (!cpu.getTargetTriple().isX86())
    return Isa::Other;
  if (cpu.checkFeatures("+avx512f"))
    return Isa::Avx512;
  if (cpu.checkFeatures("+avx2"))
    return Isa::Avx2;
  return cpu.checkFeatures("+ssse3") ? Isa::Ssse3 : Isa::Other;
}

static int64_t getRegisterBits(Isa isa) {
  if (isa == Isa::Avx512)
    return 512;
  return isa == Isa::Avx2 ? 256 : 128;
}

FailureOr<VectorTarget> VectorTarget::get(const CpuTarget &target,
                                          Location loc) {
  if (!llvm::is_contained({0U, 128U, 256U, 512U}, target.vectorBits))
    return emitError(loc, "vector-bits must be 128, 256 or 512, but is ")
           << target.vectorBits;
  auto machine = target.createMachine();
  if (!machine)
    return emitError(loc, toString(machine.takeError()));
  const llvm::MCSubtargetInfo &cpu = *(*machine)->getMCSubtargetInfo();
  Isa isa = findIsa(cpu);
  bool hasFma = isa == Isa::Neon ||
                (cpu.getTargetTriple().isX86() && cpu.checkFeatures("+fma"));
  return VectorTarget{target.vectorBits ? target.vectorBits
                                        : getRegisterBits(isa),
                      isa, isa != Isa::Other, hasFma};
}

int64_t VectorTarget::getPermuteLanes() const {
  return getRegisterBits(isa) / 32;
}

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// `count` lanes from `first` on, starting over at the end.
static Value takeLanes(ImplicitLocOpBuilder &b, Value vector, int64_t first,
                       int64_t count) {
  return b.createOrFold<vector::ShuffleOp>(
      vector, vector, llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) {
        return (first + lane) % countLanes(vector);
      }));
}

static Value fillLike(ImplicitLocOpBuilder &b, Value like, int32_t value) {
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(cast<VectorType>(like.getType()), value));
}

/// One instruction, on two vectors of one length.
static Value permuteRegister(ImplicitLocOpBuilder &b, Isa isa, Value window,
                             Value positions) {
  auto call = [&](StringRef name, Value table, Value indices) {
    return LLVM::CallIntrinsicOp::create(b, table.getType(),
                                         b.getStringAttr(name),
                                         ValueRange{table, indices})
        .getResult(0);
  };
  int64_t lanes = countLanes(window);
  if (lanes > 4) {
    Value floats = b.createOrFold<arith::BitcastOp>(
        VectorType::get(lanes, b.getF32Type()), window);
    return b.createOrFold<arith::BitcastOp>(
        window.getType(), call(lanes == 8 ? "llvm.x86.avx2.permps"
                                          : "llvm.x86.avx512.permvar.sf.512",
                               floats, positions));
  }
  // These move bytes, so position p becomes 4p, 4p + 1, 4p + 2 and 4p + 3.
  Value indices =
      arith::AndIOp::create(b, positions, fillLike(b, positions, 3));
  indices = arith::MulIOp::create(b, indices, fillLike(b, indices, 0x04040404));
  indices = arith::OrIOp::create(b, indices, fillLike(b, indices, 0x03020100));
  auto bytes = VectorType::get(16, b.getI8Type());
  indices = vector::BitCastOp::create(b, bytes, indices);
  Value table = vector::BitCastOp::create(b, bytes, window);
  return vector::BitCastOp::create(b, cast<VectorType>(window.getType()),
                                   call(isa == Isa::Neon
                                            ? "llvm.aarch64.neon.tbl1"
                                            : "llvm.x86.ssse3.pshuf.b.128",
                                        table, indices));
}

Value VectorTarget::permute(ImplicitLocOpBuilder &b, Value window,
                            Value positions) const {
  assert(hasPermute);
  int64_t lanes = countLanes(positions);
  int64_t length = countLanes(window);
  if (lanes > getPermuteLanes()) {
    int64_t half = lanes / 2;
    Value low = permute(b, window, takeLanes(b, positions, 0, half));
    Value high = permute(b, window, takeLanes(b, positions, half, half));
    return vector::ShuffleOp::create(b, low, high,
                                     llvm::to_vector(llvm::seq(lanes)));
  }
  if (length > getPermuteLanes()) {
    int64_t half = length / 2;
    Value low = permute(b, takeLanes(b, window, 0, half), positions);
    Value high = permute(b, takeLanes(b, window, half, half), positions);
    Value bit = arith::AndIOp::create(
        b, positions, fillLike(b, positions, static_cast<int32_t>(half)));
    Value isLow = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, bit,
                                        fillLike(b, bit, 0));
    return arith::SelectOp::create(b, isLow, low, high);
  }
  auto width = std::max<int64_t>({lanes, length, 4});
  window = takeLanes(b, window, 0, width);
  positions = takeLanes(b, positions, 0, width);
  return takeLanes(b, permuteRegister(b, isa, window, positions), 0, lanes);
}
