// Runs handwritten kernels, for forms that the pipeline makes rarely or never.

#include "VulkanFixture.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tx::runtime;

namespace {
class VulkanKernelTest : public VulkanFixture {
protected:
  /// Blocks have 64 threads, and `%i` counts through the grid.
  void launch(StringRef signature, StringRef body, int64_t blocks,
              std::vector<uint64_t> words);
};
} // namespace

void VulkanKernelTest::launch(StringRef signature, StringRef body,
                              int64_t blocks, std::vector<uint64_t> words) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context
      .loadDialect<arith::ArithDialect, gpu::GPUDialect, memref::MemRefDialect,
                   scf::SCFDialect, vector::VectorDialect>();
  std::string text = ("gpu.module @kernels { gpu.func @k" + signature + R"(
    kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %block = gpu.block_id x
      %thread = gpu.thread_id x
      %start = arith.muli %block, %c64 : index
      %i = arith.addi %start, %thread : index
    )" + body + "\ngpu.return } }")
                         .str();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context);
  ASSERT_TRUE(module);
  PassManager manager(&context);
  manager.addPass(tx::createGpuToSpirvPass());
  ASSERT_TRUE(succeeded(manager.run(*module)));
  auto binary = cast<gpu::BinaryOp>(module->getBody()->front());
  StringRef code = cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();

  TxGpuKernel kernel = {"k", "", 64};
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  TxGpuProgram program = {code.data(), std::ssize(code), &kernel,
                          1,           nullptr,          0};
  std::unique_ptr<LoadedProgram> loaded;
  ASSERT_EQ(queue->load(program, loaded).value_or(""), "");
  expectSuccess(queue->launch(*loaded, 0, blocks, words));
  expectSuccess(queue->wait());
}

TEST_F(VulkanKernelTest, PassesMoreParametersThanPushConstantsHold) {
  for (int64_t count : {15, 16, 40}) {
    std::vector<uint64_t> values(count);
    std::iota(values.begin(), values.end(), uint64_t(1) << 40);
    std::string signature = "(", body;
    for (int64_t k = 0; k < count; ++k) {
      signature += llvm::formatv("%x{0}: i64, ", k);
      body += llvm::formatv("%k{0} = arith.constant {0} : index\n"
                            "memref.store %x{0}, %a[%k{0}] : memref<?xi64>\n",
                            k);
    }
    std::vector<uint64_t> words = values;
    words.push_back(uploadValues(*queue, std::vector<uint64_t>(count)));
    launch(signature + "%a: memref<?xi64>)", body, 1, words);
    EXPECT_EQ(downloadValues<uint64_t>(*queue, words.back(), count), values);
  }
}

TEST_F(VulkanKernelTest, GivesTheInitialValueOfALoopThatNeverRuns) {
  DeviceAddress data = uploadValues(*queue, std::vector<int64_t>(64, 1000));
  launch("(%a: memref<?xindex>)", R"(
    %initial = memref.load %a[%i] : memref<?xindex>
    %sum = scf.for %j = %c0 to %i step %c1 iter_args(%s = %initial) -> index {
      %inner = scf.for %k = %c0 to %j step %c1 iter_args(%t = %s) -> index {
        %next = arith.addi %t, %c1 : index
        scf.yield %next : index
      }
      scf.yield %inner : index
    }
    memref.store %sum, %a[%i] : memref<?xindex>)",
         1, {data});
  std::vector<int64_t> sums = downloadValues<int64_t>(*queue, data, 64);
  for (int64_t i = 0; i < 64; ++i)
    EXPECT_EQ(sums[i], 1000 + i * (i - 1) / 2);
}

TEST_F(VulkanKernelTest, MovesLanesThroughWorkgroupMemory) {
  std::vector<uint8_t> bytes(1024);
  for (size_t k = 0; k < bytes.size(); ++k)
    bytes[k] = k * 7 + k / 256;
  DeviceAddress data = uploadValues(*queue, bytes);
  // Reverses the threads' order, and rearranges the pairs of bytes in each.
  launch("(%a: memref<?xi8>) "
         "workgroup(%tile: memref<1024xi8, #gpu.address_space<workgroup>>)",
         R"(
    %c16 = arith.constant 16 : index
    %c1008 = arith.constant 1008 : index
    %mine = arith.muli %i, %c16 : index
    %theirs = arith.subi %c1008, %mine : index
    %0 = vector.load %a[%mine] : memref<?xi8>, vector<16xi8>
    vector.store %0, %tile[%mine]
        : memref<1024xi8, #gpu.address_space<workgroup>>, vector<16xi8>
    gpu.barrier
    %1 = vector.load %tile[%theirs]
        : memref<1024xi8, #gpu.address_space<workgroup>>, vector<16xi8>
    %2 = vector.bitcast %1 : vector<16xi8> to vector<8xf16>
    %ones = arith.constant dense<1.0> : vector<2xf16>
    %3 = vector.shuffle %2, %ones [7, 6, 5, 4, 3, 2, 1, 9]
        : vector<8xf16>, vector<2xf16>
    %4 = vector.bitcast %3 : vector<8xf16> to vector<2xi64>
    %5 = vector.extract %4[0] : i64 from vector<2xi64>
    %6 = vector.extract %4[1] : i64 from vector<2xi64>
    %7 = vector.from_elements %6, %5 : vector<2xi64>
    %8 = vector.bitcast %7 : vector<2xi64> to vector<16xi8>
    vector.store %8, %a[%mine] : memref<?xi8>, vector<16xi8>)",
         1, {data});
  std::vector<uint8_t> expected;
  for (int thread = 63; thread >= 0; --thread) {
    for (int pair : {3, 2, 1, -1, 7, 6, 5, 4}) {
      expected.push_back(pair < 0 ? 0x00 : bytes[16 * thread + 2 * pair]);
      expected.push_back(pair < 0 ? 0x3C : bytes[16 * thread + 2 * pair + 1]);
    }
  }
  EXPECT_EQ(downloadValues<uint8_t>(*queue, data, 1024), expected);
}

TEST_F(VulkanKernelTest, TakesASignedMaximumAtomically) {
  DeviceAddress data = uploadValues(*queue, std::vector<int32_t>(4, -100));
  launch("(%a: memref<?xi32>)", R"(
    %c3 = arith.constant 3 : index
    %j = arith.remui %i, %c3 : index
    %k = arith.subi %i, %c64 : index
    %x = arith.index_cast %k : index to i32
    memref.atomic_rmw maxs %x, %a[%j] : (i32, memref<?xi32>) -> i32)",
         2, {data});
  EXPECT_EQ(downloadValues<int32_t>(*queue, data, 4),
            std::vector<int32_t>({62, 63, 61, -100}));
}
