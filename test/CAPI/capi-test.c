// Uses the C API from C.

// RUN: capi-test %t.so 2>&1 | FileCheck %s

#include "tensor-opt-c/Compiler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kProgram =
    "func.func @main(%table: tensor<?xf32> {tx.name = \"table\"},\n"
    "                %rows: tensor<2xi64>) -> tensor<2xf32> {\n"
    "  %unused = tx.constant dense<7> : tensor<i8>\n"
    "  %y = tx.gather %table[%rows] axis 0\n"
    "      : tensor<?xf32>, tensor<2xi64> -> tensor<2xf32>\n"
    "  return %y : tensor<2xf32>\n"
    "}\n";

static float table[] = {10, 20, 30};
static const int64_t kTableSize = 3;
static const int64_t kRowCount = 2;

static void require(TxError *error) {
  if (error) {
    printf("unexpected: %s\n", txErrorGetMessage(error));
    exit(EXIT_FAILURE);
  }
}

static void printError(TxError *error) {
  printf("error: %s\n", error ? txErrorGetMessage(error) : "none");
  txErrorDestroy(error);
}

static void printLine(const char *text, void *stream) {
  fprintf(stream, "%s\n", text);
}

static void printBytes(const void *bytes, size_t size, void *stream) {
  fwrite(bytes, 1, size, stream);
}

static TxSource *createSource(TxFormat format, const char *text) {
  TxSource *source = NULL;
  require(txSourceCreate(format, text, strlen(text), "memory", &source));
  return source;
}

static void printInfo(TxValueInfo info) {
  printf("%s: %s", info.name, info.elementType == TxFloat32 ? "f32" : "other");
  for (size_t axis = 0; axis < info.rank; ++axis) {
    if (info.sizes[axis] == TX_DYNAMIC)
      printf(" ?");
    else
      printf(" %" PRId64, info.sizes[axis]);
  }
  printf("\n");
}

static void printResult(const TxResults *results) {
  TxTensor result = txResultsGet(results, 0);
  const float *data = result.data;
  printf("%zu result of size %" PRId64 ": %g %g\n", txResultsGetCount(results),
         result.sizes[0], data[0], data[1]);
}

// CHECK:      tx.constant
// CHECK:      func.func @main
// CHECK-NEXT: tx.gather
// CHECK:      error: invalid pass pipeline: {{.*}}frobnicate
static TxSource *simplify(void) {
  TxSource *source = createSource(TxFormatMlir, kProgram);
  TxModule *module = NULL;
  require(txModuleImport(source, NULL, &module));
  txSourceDestroy(source);

  TxModule *simplified = NULL;
  require(txModuleRunPasses(module, "tx-simplify", &simplified));
  require(txModulePrint(module, printBytes, stdout));
  require(txModulePrint(simplified, printBytes, stdout));
  puts("");
  printError(txModuleRunPasses(module, "frobnicate", &simplified));

  source = txModuleCreateSource(simplified);
  txModuleDestroy(simplified);
  txModuleDestroy(module);
  return source;
}

// CHECK:      2 inputs, 1 result, compiled 1 time
// CHECK-NEXT: table: f32 ?
// CHECK-NEXT: arg1: other 2
// CHECK-NEXT: result0: f32 2
// CHECK-NEXT: in place: 30 10
// CHECK-NEXT: error: output 0 overlaps input 'table'
// CHECK-NEXT: error: expected 2 inputs, for [table, arg1], but got 1
// CHECK-NEXT: error: tx.gather at memory:4:8: {{.*}}17
// CHECK-NEXT: error: input 0: {{.*}}-1
// CHECK-NEXT: error: input 0: a tensor has elements, but no data
// CHECK-NEXT: 1 result of size 2: 30 10
static void compileAndRun(const TxSource *source) {
  TxModel *model = NULL;
  require(txModelCompile(source, NULL, &model));
  printf("%zu inputs, %zu result, compiled %" PRIu64 " time\n",
         txModelGetInputCount(model), txModelGetResultCount(model),
         txModelGetCompileCount(model));
  printInfo(txModelGetInput(model, 0));
  printInfo(txModelGetInput(model, 1));
  printInfo(txModelGetResult(model, 0));

  int64_t rows[] = {2, 0};
  TxTensor inputs[] = {{TxFloat32, 1, &kTableSize, table, false},
                       {TxInt64, 1, &kRowCount, rows, false}};
  TxResults *results = NULL;
  require(txModelRun(model, inputs, 2, &results));

  float picked[2];
  TxTensor output = {TxFloat32, 1, &kRowCount, picked, false};
  require(txModelRunInto(model, inputs, 2, &output, 1));
  printf("in place: %g %g\n", picked[0], picked[1]);
  output.data = table + 1;
  printError(txModelRunInto(model, inputs, 2, &output, 1));

  printError(txModelRun(model, inputs, 1, &results));
  rows[1] = 17;
  printError(txModelRun(model, inputs, 2, &results));
  const int64_t negative = -1;
  inputs[0].sizes = &negative;
  printError(txModelRun(model, inputs, 2, &results));
  inputs[0] = (TxTensor){TxFloat32, 1, &kTableSize, NULL, false};
  printError(txModelRun(model, inputs, 2, &results));

  txModelDestroy(model);
  TxResults *first = txResultsSelect(results, 0);
  txResultsDestroy(results);
  printResult(first);
  txResultsDestroy(first);
}

// CHECK-NEXT: error: device 'tpu' is unknown
// CHECK-NEXT: table: f32 3
// CHECK-NEXT: 1 result of size 2: 20 30
static void useOptions(const TxSource *source) {
  int64_t rows[] = {1, 2};
  TxOptions *options = txOptionsCreate();
  printError(txOptionsSetDevice(options, "tpu"));
  require(txOptionsSetDevice(options, "interpreter"));
  require(txOptionsSetEntry(options, "main"));
  require(txOptionsSetThreads(options, 1));
  require(txOptionsPinShape(options, "table", 1, &kTableSize));
  require(txOptionsBind(options, "arg1",
                        (TxTensor){TxInt64, 1, &kRowCount, rows, false}));
  TxModel *model = NULL;
  require(txModelCompile(source, options, &model));
  txOptionsDestroy(options);

  printInfo(txModelGetInput(model, 0));
  TxTensor input = {TxFloat32, 1, &kTableSize, table, false};
  TxResults *results = NULL;
  require(txModelRun(model, &input, 1, &results));
  printResult(results);
  txResultsDestroy(results);
  txModelDestroy(model);
}

// CHECK-NEXT: error: {{.*}} has no CPU 'abacus'
// CHECK-NEXT: for cpu, compiled 0 times
// CHECK-NEXT: table: f32 ?
// CHECK-NEXT: error: input 0 is in CUDA memory, but the model's device is 'cpu'
// CHECK-NEXT: error: the call asks for GPU 1, but the model's device is 'cpu'
// CHECK-NEXT: 1 result of size 2: 20 10
static void saveAndLoad(const TxSource *source, const char *path) {
  TxModel *model = NULL;
  require(txModelCompile(source, NULL, &model));
  TxOptions *options = txOptionsCreate();
  require(txOptionsSetTarget(options, NULL, "abacus"));
  printError(txModelSave(model, path, options));
  txOptionsDestroy(options);
  require(txModelSave(model, path, NULL));
  txModelDestroy(model);
  require(txModelLoad(path, NULL, &model));
  printf("for %s, compiled %" PRIu64 " times\n", txModelGetDevice(model),
         txModelGetCompileCount(model));
  printInfo(txModelGetInput(model, 0));

  int64_t rows[] = {1, 0};
  TxTensor inputs[] = {{TxFloat32, 1, &kTableSize, table, true},
                       {TxInt64, 1, &kRowCount, rows, false}};
  TxResults *results = NULL;
  printError(txModelRun(model, inputs, 2, &results));
  inputs[0].isOnDevice = false;
  TxPlacement placement = {.ordinal = 1};
  printError(txModelRunOn(model, &placement, inputs, 2, &results));
  require(txModelRun(model, inputs, 2, &results));
  txModelDestroy(model);
  printResult(results);
  txResultsDestroy(results);
}

// CHECK-NEXT:    error: absent.onnx: No such file or directory
// CHECK-COUNT-4: error: memory:
static void refuseBadSources(void) {
  TxSource *source = NULL;
  printError(txSourceRead("absent.onnx", &source));
  for (int format = TxFormatMlir; format <= TxFormatTorch; ++format) {
    source = createSource((TxFormat)format, "no model");
    TxModel *model = NULL;
    printError(txModelCompile(source, NULL, &model));
    txSourceDestroy(source);
  }
}

int main(int argc, char **argv) {
  if (argc != 2)
    return EXIT_FAILURE;
  TxSource *source = simplify();
  compileAndRun(source);
  useOptions(source);
  saveAndLoad(source, argv[1]);
  txSourceDestroy(source);
  refuseBadSources();
  // CHECK: roi_align
  txForEachTorchOp(printLine, stdout);
  return EXIT_SUCCESS;
}
