// Uses the dialect, its passes and its importers through MLIR's C API.

// RUN: dialect-test %S/../cases/round_halves_to_even/model.onnx \
// RUN:   %S/../cases/tf_invert_permutation_int64/model.pb | FileCheck %s

#include "tensor-opt-c/Dialect.h"

#include "mlir-c/Diagnostics.h"
#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"
#include "mlir-c/Support.h"
#include "tensor-opt-c/Compiler.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void expect(bool holds, const char *what) {
  if (!holds) {
    printf("failed: %s\n", what);
    exit(EXIT_FAILURE);
  }
}

static void printText(MlirStringRef text, void *userData) {
  fwrite(text.data, 1, text.length, stdout);
}

static MlirLogicalResult printDiagnostic(MlirDiagnostic diagnostic,
                                         void *userData) {
  printf("diagnostic: ");
  mlirDiagnosticPrint(diagnostic, printText, NULL);
  printf("\n");
  return mlirLogicalResultSuccess();
}

static void printAndDestroy(MlirModule module) {
  if (mlirModuleIsNull(module)) {
    printf("no module\n");
    return;
  }
  mlirOperationPrint(mlirModuleGetOperation(module), printText, NULL);
  mlirModuleDestroy(module);
}

static MlirContext createContext(void) {
  MlirContext context = mlirContextCreate();
  mlirContextAttachDiagnosticHandler(context, printDiagnostic, NULL, NULL);
  return context;
}

static MlirModule parse(MlirContext context, const char *text) {
  return mlirModuleCreateParse(context, mlirStringRefCreateFromCString(text));
}

static void testHandle(void) {
  MlirContext context = createContext();
  MlirDialectHandle handle = mlirGetDialectHandle__tx__();
  mlirDialectHandleRegisterDialect(handle, context);

  // CHECK: namespace tx
  printf("namespace ");
  printText(mlirDialectHandleGetNamespace(handle), NULL);
  printf("\n");

  // CHECK: tx.iota [3] axis 0 : tensor<3xi32>
  printAndDestroy(parse(context, "%0 = tx.iota [3] axis 0 : tensor<3xi32>"));

  // CHECK:      diagnostic: 'tx.iota' op axis 1
  // CHECK-NEXT: no module
  printAndDestroy(parse(context, "%0 = tx.iota [3] axis 1 : tensor<3xi32>"));
  mlirContextDestroy(context);
}

static void testImport(const char *graphPath) {
  MlirContext context = createContext();
  TxSource *source = NULL;
  expect(!txSourceRead(graphPath, &source), "reading the graph");
  TxOptions *options = txOptionsCreate();
  expect(!txOptionsAddOutput(options, "y0"), "naming an output");

  // CHECK:      @main(%[[P:.*]]: tensor<6xi64> {tx.name = "p"})
  // CHECK-SAME:   -> (tensor<6xi64> {tx.name = "y0"})
  // CHECK-NEXT:   tx.invert_permutation %[[P]]
  MlirModule module = mlirTxImport(context, source, options);
  expect(mlirContextEqual(mlirModuleGetContext(module), context), "context");
  printAndDestroy(module);

  // CHECK:      diagnostic: {{.*}}'absent'
  // CHECK-NEXT: no module
  const int64_t size = 6;
  expect(!txOptionsPinShape(options, "absent", 1, &size), "pinning a shape");
  printAndDestroy(mlirTxImport(context, source, options));
  txOptionsDestroy(options);
  txSourceDestroy(source);

  // CHECK:      diagnostic: {{.*}}ONNX
  // CHECK-NEXT: no module
  expect(!txSourceCreate(TxFormatOnnx, "junk", 4, "m.onnx", &source), "junk");
  printAndDestroy(mlirTxImport(context, source, NULL));
  txSourceDestroy(source);
  mlirContextDestroy(context);
}

static void testPasses(const char *modelPath) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirTxRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirTxRegisterPasses();
  mlirTxRegisterPasses();

  TxSource *source = NULL;
  expect(!txSourceRead(modelPath, &source), "reading the model");
  const char *const pipelines[] = {
      // CHECK:      linalg.generic
      // CHECK:        math.roundeven
      "builtin.module(tx-simplify,convert-tx-to-linalg)",
      // CHECK:      llvm.func @main
      "builtin.module(tx-cpu-pipeline)"};
  for (int i = 0; i < 2; ++i) {
    MlirModule module = mlirTxImport(context, source, NULL);
    MlirPassManager passes = mlirPassManagerCreate(context);
    expect(mlirLogicalResultIsSuccess(mlirParsePassPipeline(
               mlirPassManagerGetAsOpPassManager(passes),
               mlirStringRefCreateFromCString(pipelines[i]), printText, NULL)),
           "parsing the pipeline");
    expect(mlirLogicalResultIsSuccess(
               mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module))),
           "running the pipeline");
    mlirPassManagerDestroy(passes);
    printAndDestroy(module);
  }
  txSourceDestroy(source);
  mlirContextDestroy(context);
}

int main(int argc, char **argv) {
  expect(argc == 3, "usage: dialect-test MODEL.onnx GRAPH.pb");
  testHandle();
  testImport(argv[2]);
  testPasses(argv[1]);
  return EXIT_SUCCESS;
}
