// Uses two compiled models as an application would: `gather` and `halve`.

#include "gather.h"
#include "halve.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Version 1 of the ABI. Stored libraries rely on each of these.
#define AT(TYPE, FIELD, OFFSET)                                                \
  _Static_assert(offsetof(TYPE, FIELD) == (OFFSET), #FIELD " has moved")
_Static_assert(sizeof(TxTensor) == 40 && sizeof(TxValueInfo) == 32, "arrays");
_Static_assert(TxBool == 0 && TxUInt8 == 5 && TxFloat64 == 12, "elements");
_Static_assert(sizeof(TxHost) == 40 && sizeof(TxPlacement) == 32, "never grow");
AT(TxTensor, sizes, 16);
AT(TxTensor, isOnDevice, 32);
AT(TxValueInfo, sizes, 24);
AT(TxPlacement, stream, 8);
AT(TxPlacement, allocator, 24);
AT(TxHost, allocate, 8);
AT(TxHost, threads, 32);
AT(TxLibrary, inputs, 24);
AT(TxLibrary, open, 48);
AT(TxLibrary, run, 64);
AT(TxLibrary, releaseError, 96);

enum { kWorkers = 3, kLength = 100000 };

typedef struct Counts {
  int allocations;
  int64_t liveBytes;
  int loops;
  bool isFull;
} Counts;

static void *allocate(void *userData, uint64_t *bytes) {
  Counts *counts = userData;
  if (counts->isFull)
    return NULL;
  *bytes = (*bytes / 64 + 1) * 64;
  ++counts->allocations;
  counts->liveBytes += (int64_t)*bytes;
  return aligned_alloc(64, *bytes);
}

static void release(void *userData, void *data, uint64_t bytes) {
  ((Counts *)userData)->liveBytes -= (int64_t)bytes;
  free(data);
}

static void parallelFor(void *userData,
                        void (*task)(void *, int64_t, int64_t, int64_t),
                        void *closure, int64_t count, int64_t cost) {
  ++((Counts *)userData)->loops;
  for (int64_t item = count - 1; item >= 0; --item)
    task(closure, item, item + 1, item % kWorkers);
}

static void report(const TxLibrary *library, char *error) {
  if (error)
    printf("error: %s\n", error);
  library->releaseError(error);
}

static void reportLlvm(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  bool isMapped = false;
  for (char line[4096]; fgets(line, sizeof(line), maps);)
    isMapped |= strstr(line, "libLLVM") || strstr(line, "libMLIR");
  fclose(maps);
  printf("LLVM: %s\n", isMapped ? "yes" : "no");
}

static void gather(const TxLibrary *library) {
  TxInstance *instance = NULL;
  report(library, library->open(NULL, &instance));
  printf("version %u for %s: %s, %s -> %s\n", library->version, library->device,
         library->inputs[0].name, library->inputs[1].name,
         library->results[0].name);
  const TxValueInfo *info = &library->inputs[0];
  if (info->elementType == TxFloat32 && info->rank == 2 &&
      info->sizes[0] == TX_DYNAMIC)
    printf("%s: float32 ?x%d\n", info->name, (int)info->sizes[1]);
  reportLlvm();

  float table[] = {0, 1, 2, 3, 4, 5};
  int64_t rows[] = {2, 0}, tableSizes[] = {3, 2}, rowCount = 2;
  TxTensor inputs[] = {{TxFloat32, 2, tableSizes, table, false},
                       {TxInt64, 1, &rowCount, rows, false}};
  const TxTensor *result = NULL;
  report(library, library->run(instance, NULL, inputs, 2, &result, 1));

  float picked[4];
  TxTensor output = {TxFloat32, 2, result->sizes, picked, false};
  report(library, library->runInto(instance, NULL, inputs, 2, &output, 1));
  printf("into: %g %g\n", picked[0], picked[3]);
  output.data = table;
  report(library, library->runInto(instance, NULL, inputs, 2, &output, 1));

  const TxTensor *none = result;
  report(library, library->run(instance, NULL, inputs, 1, &none, 1));
  report(library, library->run(instance, NULL, inputs, 2, &none, 0));
  rows[1] = 17;
  report(library, library->run(instance, NULL, inputs, 2, &none, 1));
  inputs[1].data = (char *)rows + 1;
  report(library, library->run(instance, NULL, inputs, 2, &none, 1));
  inputs[1].data = NULL;
  report(library, library->run(instance, NULL, inputs, 2, &none, 1));
  rowCount = -1;
  report(library, library->run(instance, NULL, inputs, 2, &none, 1));
  rowCount = 0;
  report(library, library->run(NULL, NULL, inputs, 2, &none, 1));
  report(library, library->run(instance, NULL, NULL, 2, &none, 1));
  report(library, library->runInto(instance, NULL, inputs, 2, NULL, 1));
  printf("after errors: %s\n", none ? "a result" : "null");
  library->releaseResult(none);
  report(library, library->run(instance, NULL, inputs, 2, &none, 1));
  printf("empty: %dx%d\n", (int)none->sizes[0], (int)none->sizes[1]);
  library->releaseResult(none);

  library->close(instance);
  const float *data = result->data;
  printf("%dx%d: %g %g\n", (int)result->sizes[0], (int)result->sizes[1],
         data[0], data[3]);
  library->releaseResult(result);
}

static void halve(const TxLibrary *library) {
  Counts counts = {0};
  TxHost host = {&counts, allocate, NULL, parallelFor, kWorkers};
  TxInstance *instance = NULL;
  report(library, library->open(&host, &instance));
  library->close(instance);
  host.release = release;
  report(library, library->open(&host, NULL));
  report(library, library->open(&host, &instance));

  static float values[kLength];
  values[kLength - 1] = 1.5f;
  int64_t length = kLength;
  TxTensor input = {TxFloat32, 1, &length, values, false};
  const TxTensor *result = NULL;
  report(library, library->run(instance, NULL, &input, 1, &result, 1));
  printf("1.5 is %x\n", ((const uint16_t *)result->data)[kLength - 1]);
  library->releaseResult(result);
  counts.isFull = true;
  report(library, library->run(instance, NULL, &input, 1, &result, 1));
  library->close(instance);
  printf("allocated: %s, left: %d\n", counts.allocations ? "yes" : "no",
         (int)counts.liveBytes);
  printf("loops: %s\n", counts.loops ? "yes" : "no");
}

int main(void) {
  gather(txGetLibrary_gather());
  halve(txGetLibrary_halve());
  reportLlvm();
  return EXIT_SUCCESS;
}
