// RUN: tensor-opt %s --tx-gpu-to-spirv --split-input-file --verify-diagnostics

gpu.module @kernels {
  gpu.func @approximate(%i: index, %a: memref<?xf32>, %x: f32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{'math.exp' op has no exact form in Vulkan}}
    %y = math.exp %x : f32
    memref.store %y, %a[%i] : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @half(%i: index, %a: memref<?xf16>, %x: f16) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{'arith.addf' op computes on 'f16'}}
    %y = arith.addf %x, %x : f16
    memref.store %y, %a[%i] : memref<?xf16>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{argument 0 has type 'memref<?x?xf32>'}}
  gpu.func @not_flat(%a: memref<?x?xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{takes 32776 bytes of workgroup memory, but Vulkan has 32768}}
  gpu.func @large_tile() workgroup(%tile: memref<4097xf64, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @+1 {{needs a known block size}}
  gpu.func @any_threads() kernel {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @wide_atomic(%i: index, %a: memref<?xi64>, %x: i64) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{failed to legalize operation 'memref.atomic_rmw'}}
    %old = memref.atomic_rmw maxs %x, %a[%i] : (i64, memref<?xi64>) -> i64
    gpu.return
  }
}
