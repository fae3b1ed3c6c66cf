// RUN: tensor-opt %s --split-input-file --verify-diagnostics --tx-gpu-to-ptx \
// RUN:   | sed 's/\\0A/\n/g; s/\\09/ /g' \
// RUN:   | FileCheck %s --implicit-check-not=.extern --implicit-check-not=.approx \
// RUN:       --implicit-check-not=.ftz --implicit-check-not=gpu.module

// CHECK: gpu.binary @kernels
// CHECK: .target sm_75
gpu.module @kernels {
  // CHECK-LABEL:   .entry words(
  // CHECK-COUNT-8:   .param .u64
  // CHECK-NEXT:    )
  // CHECK-NEXT:    .maxntid 64
  gpu.func @words(%first: index, %status: memref<8xi64>, %flag: i1, %half: f16, %double: f64,
                  %byte: i8, %x: memref<?xf16> {tx.writes}, %y: memref<?xf64> {tx.writes})
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %at = arith.index_cast %byte : i8 to index
    scf.if %flag {
      memref.store %half, %x[%at] : memref<?xf16>
      memref.store %double, %y[%first] : memref<?xf64>
    }
    gpu.return
  }

  // CHECK-LABEL: .entry only_read_buffers_are_cached(
  // CHECK-DAG:     ld.global.nc.v{{[24]}}
  // CHECK-DAG:     ld.global.v{{[24]}}
  // CHECK:         st.global.v{{[24]}}
  gpu.func @only_read_buffers_are_cached(%first: index, %status: memref<8xi64>,
      %x: memref<?xf32>, %y: memref<?xf32> {tx.writes}) kernel {
    %a = vector.load %x[%first] : memref<?xf32>, vector<4xf32>
    %b = vector.load %y[%first] : memref<?xf32>, vector<4xf32>
    %c = vector.shuffle %a, %b [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
    %d = arith.addf %b, %c : vector<4xf32>
    vector.store %d, %y[%first] : memref<?xf32>, vector<4xf32>
    gpu.return
  }

  // CHECK-LABEL: .entry roundings(
  // CHECK:         mul.rn.f32
  // CHECK:         add.rn.f32
  // CHECK:         div.rn.f32
  // CHECK:         sqrt.rn.f32
  // CHECK:         cvt.rmi.f32.f32
  // CHECK:         fma.rn.f32
  gpu.func @roundings(%first: index, %status: memref<8xi64>, %a: f32, %b: f32,
      %y: memref<?xf32> {tx.writes}) kernel {
    %0 = arith.mulf %a, %b : f32
    %1 = arith.addf %0, %a : f32
    %2 = arith.divf %1, %b fastmath<afn> : f32
    %3 = math.sqrt %2 fastmath<fast> : f32
    %4 = math.floor %3 : f32
    %5 = arith.mulf %4, %a fastmath<contract> : f32
    %6 = arith.addf %5, %b fastmath<contract> : f32
    memref.store %6, %y[%first] : memref<?xf32>
    gpu.return
  }

  // CHECK-LABEL: .entry shares(
  // CHECK:         .shared .align 16
  // CHECK:         st.shared
  // CHECK:         bar.sync
  // CHECK:         ld.shared
  // CHECK-NOT:     fence
  // CHECK:         atom.{{.*}}max.s32
  gpu.func @shares(%first: index, %status: memref<8xi64>, %y: memref<?xi32> {tx.writes})
      workgroup(%tile: memref<64xi32, #gpu.address_space<workgroup>>) kernel {
    %thread = gpu.thread_id x
    %number = arith.index_cast %thread : index to i32
    memref.store %number, %tile[%thread] : memref<64xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = memref.load %tile[%first] : memref<64xi32, #gpu.address_space<workgroup>>
    memref.atomic_rmw maxs %other, %y[%thread] : (i32, memref<?xi32>) -> i32
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @needs_a_library(%first: index, %status: memref<8xi64>, %x: f32) kernel {
    // expected-error @below {{'math.exp' op has no exact instruction in PTX}}
    %y = math.exp %x : f32
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{cannot be named 'a.b' in PTX}}
  gpu.func @a.b(%first: index, %status: memref<8xi64>) kernel {
    gpu.return
  }
}
