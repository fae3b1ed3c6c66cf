// RUN: split-file %s %t
// DEFINE: %{name} =
// DEFINE: %{check} = tensor-opt %t/%{name}.mlir --tx-gpu-to-spirv | tensor-opt \
// DEFINE:   | %python %S/Inputs/extract_object.py > %t/%{name}.spv \
// DEFINE:   && spirv-val --target-env vulkan1.2 %t/%{name}.spv \
// DEFINE:   && spirv-dis %t/%{name}.spv \
// DEFINE:   | FileCheck %s --check-prefix=%{name} --implicit-check-not=OpenCL

//--- MOVE.mlir
// REDEFINE: %{name} = MOVE
// RUN: %{check}
// Moving elements of any type needs no optional feature.
// MOVE:      OpCapability Shader
// MOVE-NEXT: OpCapability Int64
// MOVE-NEXT: OpCapability PhysicalStorageBufferAddresses
// MOVE-NEXT: OpMemoryModel PhysicalStorageBuffer64 GLSL450
// MOVE:      OpExecutionMode %move LocalSize 128 1 1
// MOVE:      %[[WORDS:.*]] = OpLoad %v4uint %{{.*}} Aligned 16
// MOVE:      OpStore %{{.*}} %[[WORDS]] Aligned 16
// MOVE:      %[[BITS:.*]] = OpLoad %ulong %{{.*}} Aligned 8
// MOVE:      OpStore %{{.*}} %[[BITS]] Aligned 8
gpu.module @kernels {
  gpu.func @move(%first: index, %a: memref<?xbf16>, %b: memref<?xf64>) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %i = gpu.thread_id x
    %v = vector.load %a[%i] : memref<?xbf16>, vector<8xbf16>
    vector.store %v, %a[%first] : memref<?xbf16>, vector<8xbf16>
    %x = memref.load %b[%i] : memref<?xf64>
    memref.store %x, %b[%first] : memref<?xf64>
    gpu.return
  }
}

//--- WIDTHS.mlir
// REDEFINE: %{name} = WIDTHS
// RUN: %{check}
// WIDTHS-DAG: OpCapability Float64
// WIDTHS-DAG: OpCapability Int16
// WIDTHS-DAG: OpCapability Int8
// WIDTHS-DAG: OpCapability StorageBuffer16BitAccess
// WIDTHS-DAG: OpCapability StorageBuffer8BitAccess
// WIDTHS:     OpExecutionMode %widths DenormPreserve 64
gpu.module @kernels {
  gpu.func @widths(%i: index, %a: memref<?xi1>, %b: memref<?xf16>, %c: memref<?xi64>, %x: f64) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %flag = memref.load %a[%i] : memref<?xi1>
    %one = arith.constant 1.0 : f16
    %half = memref.load %b[%i] : memref<?xf16>
    %chosen = arith.select %flag, %one, %half : f16
    memref.store %chosen, %b[%i] : memref<?xf16>
    %n = arith.fptosi %x : f64 to i64
    memref.store %n, %c[%i] : memref<?xi64>
    gpu.return
  }
}

//--- FUSE.mlir
// REDEFINE: %{name} = FUSE
// RUN: %{check}
// FUSE:      OpExecutionMode %fuse DenormPreserve 32
// FUSE-NEXT: OpExecutionMode %fuse SignedZeroInfNanPreserve 32
// FUSE-NEXT: OpExecutionMode %fuse RoundingModeRTE 32
// FUSE:      OpDecorate %[[PRODUCT:[0-9]+]] NoContraction
// FUSE-NEXT: OpDecorate %[[SUM:[0-9]+]] NoContraction
// FUSE-NOT:  NoContraction
// FUSE:      %[[PRODUCT]] = OpFMul
// FUSE:      %[[SUM]] = OpFAdd
// FUSE:      OpFMul
// FUSE:      OpFSub
gpu.module @kernels {
  gpu.func @fuse(%i: index, %a: memref<?xf32>, %x: f32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %0 = arith.mulf %x, %x : f32
    %1 = arith.addf %0, %x : f32
    %2 = arith.mulf %1, %x fastmath<contract> : f32
    %3 = arith.subf %2, %x fastmath<contract> : f32
    memref.store %3, %a[%i] : memref<?xf32>
    gpu.return
  }
}

//--- SHARED.mlir
// REDEFINE: %{name} = SHARED
// RUN: %{check}
// SHARED:     OpEntryPoint GLCompute %shared "shared" {{.*}}%__shared0_64xi32
// SHARED:     %__shared0_64xi32 = OpVariable %{{.*}} Workgroup
// SHARED:     OpControlBarrier
// SHARED-NOT: OpSRem
// SHARED:     OpSDiv
// SHARED-NOT: OpSRem
gpu.module @kernels {
  gpu.func @shared(%n: index, %a: memref<?xf32>)
      workgroup(%tile: memref<64xf32, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %a[%i] : memref<?xf32>
    memref.store %x, %tile[%i] : memref<64xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %j = arith.remsi %i, %n : index
    %y = memref.load %tile[%j] : memref<64xf32, #gpu.address_space<workgroup>>
    memref.store %y, %a[%i] : memref<?xf32>
    gpu.return
  }
}

//--- GLSL.mlir
// REDEFINE: %{name} = GLSL
// RUN: %{check}
// GLSL: OpExtInstImport "GLSL.std.450"
// GLSL: OpExtInst %float %{{.*}} Floor
// GLSL: OpExtInst %ulong %{{.*}} SMin
gpu.module @kernels {
  gpu.func @glsl(%n: index, %a: memref<?xf32>, %x: f32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %y = math.floor %x : f32
    %i = gpu.thread_id x
    %j = arith.minsi %i, %n : index
    memref.store %y, %a[%j] : memref<?xf32>
    gpu.return
  }
}
