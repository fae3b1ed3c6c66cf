// RUN: tensor-opt %s --split-input-file --verify-diagnostics

func.func @sort_c1_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 2 is out of range for rank 2}}
  %0 = tx.sort largest %x axis 2 : tensor<2x3xf32> -> tensor<2x3xi64>
  return
}

// -----

func.func @top_k_c1_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 2 is out of range for rank 2}}
  %0 = tx.top_k largest %x axis 2 to [1] : tensor<2x3xf32> -> tensor<2x1xi64>
  return
}

// -----

func.func @top_k_c1_list(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{sizes has 2 entries, but needs 1}}
  %0 = tx.top_k largest %x axis 1 to [1, 1] : tensor<2x3xf32> -> tensor<1x1xi64>
  return
}

// -----

func.func @top_k_c2_too_many(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{k 4 is out of range for axis 1 of size 3}}
  %0 = tx.top_k largest %x axis 1 to [4] : tensor<2x3xf32> -> tensor<2x4xi64>
  return
}

// -----

func.func @top_k_c2_negative(%x: tensor<?xf32>) {
  // expected-error @+1 {{k -1 is out of range for axis 0 of size ?}}
  %0 = tx.top_k largest %x axis 0 to [-1] : tensor<?xf32> -> tensor<?xi64>
  return
}

// -----

func.func @unique_c1_axis(%x: tensor<f32>) {
  // expected-error @+1 {{axis 0 is out of range for rank 0}}
  %0 = tx.unique %x axis 0 : tensor<f32> -> tensor<1xi64>
  return
}

// -----

func.func @nonzero_claims_a_count(%x: tensor<4xi1>) {
  // expected-error @+2 {{inferred type(s) 'tensor<?x1xi64>' are incompatible}}
  // expected-error @+1 {{failed to infer returned types}}
  %0 = tx.nonzero %x : tensor<4xi1> -> tensor<2x1xi64>
  return
}

// -----

func.func @nms_c1_ranks(%b: tensor<5x4xf32>, %s: tensor<5xf32>, %k: index, %t: f64) {
  // expected-error @+2 {{boxes and scores have ranks 2 and 1, but need rank 3}}
  // expected-error @+1 {{failed to infer returned types}}
  %0 = tx.nms %b, %s limit %k iou %t : tensor<5x4xf32>, tensor<5xf32> -> tensor<?x3xi64>
  return
}

// -----

func.func @nms_c1_coordinates(%b: tensor<1x5x3xf32>, %s: tensor<1x1x5xf32>, %k: index, %t: f64) {
  // expected-error @+2 {{boxes have 3 coordinates, but need 4}}
  // expected-error @+1 {{failed to infer returned types}}
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x5x3xf32>, tensor<1x1x5xf32> -> tensor<?x3xi64>
  return
}

// -----

func.func @nms_c1_batch(%b: tensor<1x5x4xf32>, %s: tensor<2x1x5xf32>, %k: index, %t: f64) {
  // expected-error @+2 {{boxes have batch size 1, but scores have 2}}
  // expected-error @+1 {{failed to infer returned types}}
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x5x4xf32>, tensor<2x1x5xf32> -> tensor<?x3xi64>
  return
}

// -----

func.func @nms_c1_count(%b: tensor<1x5x4xf32>, %s: tensor<1x1x6xf32>, %k: index, %t: f64) {
  // expected-error @+2 {{there are 5 boxes, but 6 scores for each class}}
  // expected-error @+1 {{failed to infer returned types}}
  %0 = tx.nms %b, %s limit %k iou %t : tensor<1x5x4xf32>, tensor<1x1x6xf32> -> tensor<?x3xi64>
  return
}
