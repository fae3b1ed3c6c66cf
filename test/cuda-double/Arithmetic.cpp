// Translates the instructions that compute. Those that the hardware may round
// otherwise than IEEE 754 does are left unknown.

#include "Translator.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Intrinsics.h"

using llvm::StringRef;
using Binary = llvm::Instruction::BinaryOps;
namespace Intrinsic = llvm::Intrinsic;

namespace mlir::tx::ptx {

static constexpr Type kWord{'u', 32}, kPredicate{'p', 1};

void Translator::translateArithmetic() {
  StringRef opcode = current.opcode;
  Type type = takeType();
  llvm::Value *result;
  if (opcode == "setp") {
    result = emitComparison(type);
    type = kPredicate;
  } else if (opcode == "cvt") {
    result = emitConversion(type);
  } else if (opcode == "selp") {
    result =
        builder.CreateSelect(read(3, kPredicate), read(1, type), read(2, type));
  } else if (type.kind == 'f') {
    result = emitFloat(type);
  } else if (result = emitInteger(type); !result) {
    result = emitBits(type);
  }
  if (!result)
    return fail("unknown instruction");

  const Operand &target = getOperand(0);
  if (target.elements.empty())
    return write(target, result, type.kind == 's');
  if (!result->getType()->isVectorTy())
    return fail("expected one result");
  for (auto [lane, part] : llvm::enumerate(target.elements))
    write(part, builder.CreateExtractElement(result, lane));
}

llvm::Value *Translator::emitInteger(Type type) {
  StringRef opcode = current.opcode;
  bool isSigned = type.kind == 's';
  if (opcode == "add" || opcode == "addc")
    return emitCarrying(type, Binary::Add);
  if (opcode == "sub" || opcode == "subc")
    return emitCarrying(type, Binary::Sub);
  if (opcode == "mul" || opcode == "mad")
    return emitProduct(type);
  if (opcode == "div" || opcode == "rem")
    return emitDivision(type);
  if (opcode == "neg")
    return builder.CreateNeg(read(1, type));
  if (opcode == "abs")
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, read(1, type),
                                         builder.getFalse());
  if (opcode != "min" && opcode != "max")
    return nullptr;
  llvm::Value *a = read(1, type), *b = read(2, type);
  llvm::Value *isLess =
      isSigned ? builder.CreateICmpSLT(a, b) : builder.CreateICmpULT(a, b);
  return opcode == "min" ? builder.CreateSelect(isLess, a, b)
                         : builder.CreateSelect(isLess, b, a);
}

llvm::Value *Translator::emitCarrying(Type type, Binary operation) {
  bool readsCarry = current.opcode.ends_with("c"), writesCarry = take("cc");
  if (!readsCarry && !writesCarry)
    return builder.CreateBinOp(operation, read(1, type), read(2, type));
  auto widen = [&](llvm::Value *value) {
    return builder.CreateZExt(value, builder.getIntNTy(2 * type.bits));
  };
  llvm::Value *result = builder.CreateBinOp(operation, widen(read(1, type)),
                                            widen(read(2, type)));
  llvm::Type *i1 = builder.getInt1Ty();
  if (readsCarry)
    result = builder.CreateBinOp(operation, result,
                                 widen(builder.CreateLoad(i1, carry)));
  if (writesCarry)
    builder.CreateStore(
        builder.CreateTrunc(builder.CreateLShr(result, type.bits), i1), carry);
  return builder.CreateTrunc(result, convert(type));
}

llvm::Value *Translator::emitProduct(Type type) {
  llvm::Value *a = read(1, type), *b = read(2, type), *product;
  if (take("lo")) {
    product = builder.CreateMul(a, b);
  } else {
    Type wide{type.kind, 2 * type.bits};
    product = builder.CreateMul(
        builder.CreateIntCast(a, convert(wide), type.kind == 's'),
        builder.CreateIntCast(b, convert(wide), type.kind == 's'));
    if (take("hi")) {
      product = builder.CreateTrunc(builder.CreateLShr(product, type.bits),
                                    convert(type));
    } else {
      require("wide");
      type = wide;
    }
  }
  return current.opcode == "mad" ? builder.CreateAdd(product, read(3, type))
                                 : product;
}

/// Nothing traps. Dividing by zero sets all bits.
llvm::Value *Translator::emitDivision(Type type) {
  bool isSigned = type.kind == 's', isQuotient = current.opcode == "div";
  llvm::Value *a = read(1, type), *b = read(2, type);
  llvm::Value *ones = llvm::Constant::getAllOnesValue(convert(type));
  llvm::Value *isZero = builder.CreateIsNull(b), *traps = isZero;
  if (isSigned) {
    llvm::Value *least =
        builder.getInt(llvm::APInt::getSignedMinValue(type.bits));
    traps = builder.CreateOr(traps,
                             builder.CreateAnd(builder.CreateICmpEQ(a, least),
                                               builder.CreateICmpEQ(b, ones)));
  }
  b = builder.CreateSelect(traps, builder.getIntN(type.bits, 1), b);
  Binary operation = isSigned ? (isQuotient ? Binary::SDiv : Binary::SRem)
                              : (isQuotient ? Binary::UDiv : Binary::URem);
  return builder.CreateSelect(isZero, ones,
                              builder.CreateBinOp(operation, a, b));
}

/// An amount past the width shifts everything out.
llvm::Value *Translator::emitShift(llvm::Value *value, llvm::Value *amount,
                                   Binary operation) {
  llvm::Type *type = value->getType();
  llvm::Value *last = builder.getInt32(type->getIntegerBitWidth() - 1);
  llvm::Value *fits = builder.CreateICmpULE(amount, last);
  amount =
      builder.CreateZExtOrTrunc(builder.CreateSelect(fits, amount, last), type);
  value = builder.CreateBinOp(operation, value, amount);
  if (operation == Binary::AShr)
    return value;
  return builder.CreateSelect(fits, value, llvm::Constant::getNullValue(type));
}

llvm::Value *Translator::emitBits(Type type) {
  StringRef opcode = current.opcode;
  if (opcode == "prmt")
    return emitPermutation();
  if (opcode == "bfe" || opcode == "bfi")
    return emitField(type);
  llvm::Value *a = read(1, type);
  if (opcode == "not")
    return builder.CreateNot(a);
  if (opcode == "and")
    return builder.CreateAnd(a, read(2, type));
  if (opcode == "or")
    return builder.CreateOr(a, read(2, type));
  if (opcode == "xor")
    return builder.CreateXor(a, read(2, type));
  if (opcode == "shl")
    return emitShift(a, read(2, kWord), Binary::Shl);
  if (opcode == "shr")
    return emitShift(a, read(2, kWord),
                     type.kind == 's' ? Binary::AShr : Binary::LShr);
  if (opcode == "popc")
    return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, a);
  if (opcode == "brev")
    return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, a);
  if (opcode == "clz")
    return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, a,
                                         builder.getFalse());
  if (opcode != "shf")
    return nullptr;

  llvm::Value *high = read(2, type), *amount = read(3, kWord);
  bool isLeft = takeAny({"l", "r"}) == "l";
  llvm::Value *result =
      builder.CreateIntrinsic(isLeft ? Intrinsic::fshl : Intrinsic::fshr,
                              convert(type), {high, a, amount});
  if (take("wrap"))
    return result;
  require("clamp");
  return builder.CreateSelect(
      builder.CreateICmpULT(amount, builder.getInt32(32)), result,
      isLeft ? a : high);
}

llvm::Value *Translator::emitField(Type type) {
  bool inserts = current.opcode == "bfi";
  llvm::Value *a = read(1, type);
  llvm::Value *start = builder.CreateAnd(read(inserts ? 3 : 2, kWord), 0xff);
  llvm::Value *length = builder.CreateAnd(read(inserts ? 4 : 3, kWord), 0xff);
  llvm::Value *above = emitShift(llvm::Constant::getAllOnesValue(convert(type)),
                                 length, Binary::Shl);
  llvm::Value *mask = builder.CreateNot(above);
  if (inserts) {
    llvm::Value *kept = builder.CreateNot(emitShift(mask, start, Binary::Shl));
    return builder.CreateOr(
        emitShift(builder.CreateAnd(a, mask), start, Binary::Shl),
        builder.CreateAnd(read(2, type), kept));
  }
  if (type.kind != 's')
    return builder.CreateAnd(emitShift(a, start, Binary::LShr), mask);
  llvm::Value *field =
      builder.CreateAnd(emitShift(a, start, Binary::AShr), mask);
  llvm::Value *sign = emitShift(
      field, builder.CreateSub(length, builder.getInt32(1)), Binary::LShr);
  return builder.CreateOr(field,
                          builder.CreateAnd(builder.CreateNeg(sign), above));
}

/// Four bits choose each byte among eight. The highest asks for its sign.
llvm::Value *Translator::emitPermutation() {
  llvm::Type *i32 = builder.getInt32Ty(), *i64 = builder.getInt64Ty();
  llvm::Value *bytes = builder.CreateOr(
      builder.CreateShl(builder.CreateZExt(read(2, kWord), i64), 32),
      builder.CreateZExt(read(1, kWord), i64));
  auto from = [&](llvm::Value *byte) {
    return builder.CreateLShr(
        bytes, builder.CreateZExt(builder.CreateShl(byte, 3), i64));
  };
  llvm::Value *selectors = read(3, kWord), *result = builder.getInt32(0);
  if (take("f4e"))
    return builder.CreateTrunc(from(builder.CreateAnd(selectors, 3)), i32);
  for (unsigned k = 0; k < 4; ++k) {
    llvm::Value *selector = builder.CreateLShr(selectors, 4 * k);
    llvm::Value *byte = builder.CreateTrunc(
        from(builder.CreateAnd(selector, 7)), builder.getInt8Ty());
    byte = builder.CreateSelect(
        builder.CreateIsNull(builder.CreateAnd(selector, 8)), byte,
        builder.CreateAShr(byte, 7));
    result = builder.CreateOr(
        builder.CreateShl(builder.CreateZExt(byte, i32), 8 * k), result);
  }
  return result;
}

llvm::Value *Translator::emitFloat(Type type) {
  StringRef opcode = current.opcode;
  llvm::Value *a = read(1, type);
  if (opcode == "neg")
    return builder.CreateFNeg(a);
  if (opcode == "abs")
    return builder.CreateUnaryIntrinsic(Intrinsic::fabs, a);
  if (opcode == "copysign")
    return builder.CreateCopySign(read(2, type), a);
  if (opcode == "min")
    return builder.CreateBinaryIntrinsic(take("NaN") ? Intrinsic::minimum
                                                     : Intrinsic::minimumnum,
                                         a, read(2, type));
  if (opcode == "max")
    return builder.CreateBinaryIntrinsic(take("NaN") ? Intrinsic::maximum
                                                     : Intrinsic::maximumnum,
                                         a, read(2, type));

  // With no rounding stated, the assembler may fuse a product with a sum. LLVM
  // has fused those that have one use.
  if (llvm::is_contained({"add", "sub", "mul"}, opcode))
    take("rn");
  else
    require("rn");
  if (opcode == "sqrt")
    return builder.CreateUnaryIntrinsic(Intrinsic::sqrt, a);
  if (opcode == "rcp")
    return builder.CreateFDiv(llvm::ConstantFP::get(a->getType(), 1), a);
  if (opcode == "fma")
    return builder.CreateFMA(a, read(2, type), read(3, type));
  Binary operation = llvm::StringSwitch<Binary>(opcode)
                         .Case("add", Binary::FAdd)
                         .Case("sub", Binary::FSub)
                         .Case("mul", Binary::FMul)
                         .Case("div", Binary::FDiv)
                         .Default(Binary::BinaryOpsEnd);
  if (operation == Binary::BinaryOpsEnd)
    return nullptr;
  return builder.CreateBinOp(operation, a, read(2, type));
}

llvm::Value *Translator::emitComparison(Type type) {
  using Compare = llvm::CmpInst;
  static constexpr struct {
    llvm::StringLiteral name;
    Compare::Predicate ofFloats, ofIntegers;
  } kRelations[] = {{"eq", Compare::FCMP_OEQ, Compare::ICMP_EQ},
                    {"ne", Compare::FCMP_ONE, Compare::ICMP_NE},
                    {"lt", Compare::FCMP_OLT, Compare::ICMP_ULT},
                    {"le", Compare::FCMP_OLE, Compare::ICMP_ULE},
                    {"gt", Compare::FCMP_OGT, Compare::ICMP_UGT},
                    {"ge", Compare::FCMP_OGE, Compare::ICMP_UGE}};
  llvm::Value *a = read(1, type), *b = read(2, type);
  bool isFloat = type.kind == 'f';
  if (isFloat && take("num"))
    return builder.CreateFCmpORD(a, b);
  if (isFloat && take("nan"))
    return builder.CreateFCmpUNO(a, b);
  for (auto [name, ofFloats, ofIntegers] : kRelations) {
    if (isFloat && take((name + "u").str()))
      return builder.CreateFCmp(Compare::getUnorderedPredicate(ofFloats), a, b);
    if (!take(name))
      continue;
    if (type.kind == 's')
      ofIntegers = llvm::ICmpInst::getSignedPredicate(ofIntegers);
    return builder.CreateCmp(isFloat ? ofFloats : ofIntegers, a, b);
  }
  return nullptr;
}

llvm::Value *Translator::emitConversion(Type type) {
  Type source = takeType();
  llvm::Value *value = read(1, source);
  llvm::Type *target = convert(type);
  bool isSigned = source.kind == 's';
  if (source.kind != 'f') {
    if (type.kind != 'f')
      return builder.CreateIntCast(value, target, isSigned);
    require("rn");
    return isSigned ? builder.CreateSIToFP(value, target)
                    : builder.CreateUIToFP(value, target);
  }

  if (type.kind == 'f' && type.bits != source.bits) {
    if (type.bits < source.bits)
      require("rn");
    return builder.CreateFPCast(value, target);
  }
  if (Intrinsic::ID rounding = take("rni")   ? Intrinsic::roundeven
                               : take("rmi") ? Intrinsic::floor
                               : take("rpi") ? Intrinsic::ceil
                               : take("rzi") ? Intrinsic::trunc
                                             : Intrinsic::not_intrinsic)
    value = builder.CreateUnaryIntrinsic(rounding, value);
  if (type.kind == 'f')
    return value;
  llvm::Value *result = builder.CreateIntrinsic(
      target, type.kind == 's' ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
      value);
  if (source.bits < 64 && type.bits < 64)
    return result;
  // With 64 bits on either side, NaN sets the highest bit and does not give 0.
  return builder.CreateSelect(
      builder.CreateFCmpUNO(value, value),
      builder.getInt(llvm::APInt::getSignMask(type.bits)), result);
}

} // namespace mlir::tx::ptx
