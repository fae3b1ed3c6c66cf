// Imports, transforms, compiles and runs models from C.
//
// A function that can fail returns an error, or null on success; only then has
// it written to its last parameter. Whatever is handed out there, the caller
// destroys. Objects never refer to their arguments, so the order of destruction
// is free. All functions may be called from several threads, and in the child
// of a fork; only those that change or destroy an object need it to themselves.
//
// A pointer may be null only where that is said, and an `index` must be below
// its count. Each `Destroy` does nothing with null.
//
// Running out of memory is an error like any other, or a null from a function
// that returns a new object. To that end, linking this API installs LLVM's
// `bad_alloc` handler, as one that throws `std::bad_alloc`.

#ifndef TENSOR_OPT_C_COMPILER_H
#define TENSOR_OPT_C_COMPILER_H

#include "tensor-opt-c/Tensor.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The release, such as "0.1.0".
const char *txGetVersion(void);

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

typedef struct TxError TxError;

const char *txErrorGetMessage(const TxError *error);
void txErrorDestroy(TxError *error);

/// Has the long work of this thread's later calls ask `check` whether to stop:
/// importing, running passes, compiling, saving and interpreting, but not
/// compiled code. Such a call then fails at once, and changes nothing. What
/// cannot stop halfway runs out on another thread, for which `fork`, `exit` and
/// saving wait. Null removes the check.
///
/// `check` is called often, on this thread, and must not call this API. Once it
/// has returned true, it must do so until the call has ended.
void txSetInterruptCheck(bool (*check)(void *userData), void *userData);

//===----------------------------------------------------------------------===//
// Sources and options
//===----------------------------------------------------------------------===//

/// A serialized model.
typedef struct TxSource TxSource;

typedef enum TxFormat {
  /// Text or bytecode.
  TxFormatMlir = 0,
  TxFormatOnnx = 1,
  TxFormatGraphDef = 2,
  /// The JSON that the Python package writes for a graph of ATen ops.
  TxFormatTorch = 3
} TxFormat;

/// Reads a `.mlir`, `.mlirbc`, `.onnx` or `.pb` file.
TxError *txSourceRead(const char *path, TxSource **source);
/// `name` stands for the model's path: messages begin with it, and ONNX's
/// external data is looked for beside it.
TxError *txSourceCreate(TxFormat format, const void *bytes, size_t size,
                        const char *name, TxSource **source);
/// Appends a constant that a `TxFormatTorch` graph refers to by position.
TxError *txSourceAddConstant(TxSource *source, TxTensor constant);
void txSourceDestroy(TxSource *source);

/// Calls `callback` with the name of each ATen op that can be imported.
void txForEachTorchOp(void (*callback)(const char *name, void *userData),
                      void *userData);

/// Gets the next piece of some bytes, which is valid only during the call.
typedef void (*TxByteSink)(const void *bytes, size_t size, void *userData);

/// Null stands for the defaults wherever options are passed.
typedef struct TxOptions TxOptions;

TxOptions *txOptionsCreate(void);
/// "cpu", the default, "cuda", "vulkan" or "interpreter".
TxError *txOptionsSetDevice(TxOptions *options, const char *device);
/// The most that compile and run the model. Counts the caller. The default, 0,
/// takes every CPU that the process may use.
TxError *txOptionsSetThreads(TxOptions *options, unsigned threads);
/// Shows the progress of a long compilation, if standard error is a terminal.
/// The default is not to.
TxError *txOptionsSetProgress(TxOptions *options, bool isShown);
/// The default is `main`, or else the only public function.
TxError *txOptionsSetEntry(TxOptions *options, const char *function);
/// Appends a result by name, in place of those that the model declares.
TxError *txOptionsAddOutput(TxOptions *options, const char *name);
/// `TX_DYNAMIC` leaves a size as the model declares it.
TxError *txOptionsPinShape(TxOptions *options, const char *input, size_t rank,
                           const int64_t *sizes);
/// Makes an input a constant, which leaves the signature.
TxError *txOptionsBind(TxOptions *options, const char *input, TxTensor value);
/// Keeps up to `maxBytes` of compiled code in `folder`, for this and later
/// processes. By default there is no cache. The binary that holds the compiler
/// must have been linked with `--build-id`.
TxError *txOptionsSetCache(TxOptions *options, const char *folder,
                           uint64_t maxBytes);
/// The CPU of `txModelSave`, by LLVM's names, such as "aarch64-linux-gnu" and
/// "cortex-a76". Null stands for this machine's triple, and for the baseline
/// CPU. The default, both null, is this machine's own CPU.
TxError *txOptionsSetTarget(TxOptions *options, const char *triple,
                            const char *cpu);

void txOptionsDestroy(TxOptions *options);

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

/// IR, which never changes.
typedef struct TxModule TxModule;

/// Fails where an input that decides a rank or an axis is not pinned or bound.
TxError *txModuleImport(const TxSource *source, const TxOptions *options,
                        TxModule **module);
/// `pipeline` is as for `--pass-pipeline`; `builtin.module(...)` is optional.
TxError *txModuleRunPasses(const TxModule *module, const char *pipeline,
                           TxModule **result);
/// Gives `sink` the module's text, without a terminating zero.
TxError *txModulePrint(const TxModule *module, TxByteSink sink, void *userData);
/// A new source, from which the module can be compiled.
TxSource *txModuleCreateSource(const TxModule *module);
/// Writes the module as bytes that every later release reads.
TxError *txModuleSerialize(const TxModule *module, TxByteSink sink,
                           void *userData);
TxError *txModuleDeserialize(const void *bytes, size_t size, TxModule **module);
void txModuleDestroy(TxModule *module);

//===----------------------------------------------------------------------===//
// Models
//===----------------------------------------------------------------------===//

typedef struct TxModel TxModel;

/// Where an input decides a rank or an axis, or has no declared rank, the model
/// specializes: it compiles in the calls, once for each such rank or value.
TxError *txModelCompile(const TxSource *source, const TxOptions *options,
                        TxModel **model);
/// Opens a library that `txModelSave` or tensor-compile has written, and so
/// runs its code. Of the options, only the threads count.
TxError *txModelLoad(const char *path, const TxOptions *options,
                     TxModel **model);
/// Writes the library of `Library.h`. Fails for the interpreter and for a model
/// that specializes, and then changes no file. Of the options, only the target
/// counts. With one it compiles again, which a loaded model cannot.
TxError *txModelSave(const TxModel *model, const char *path,
                     const TxOptions *options);
/// Writes any model as bytes that need no other file: its program and its code
/// so far, or the library that it was loaded from.
TxError *txModelSerialize(const TxModel *model, TxByteSink sink,
                          void *userData);
/// Reads those, and so runs their code. Compiles the program only if the code
/// is from another build, or needs another CPU. Of the options, only the
/// threads, the progress and the cache count.
TxError *txModelDeserialize(const void *bytes, size_t size,
                            const TxOptions *options, TxModel **model);
/// The name that `txOptionsSetDevice` takes.
const char *txModelGetDevice(const TxModel *model);
bool txModelSpecializes(const TxModel *model);
/// How often the model has been compiled so far. A hit in the cache is not.
uint64_t txModelGetCompileCount(const TxModel *model);
size_t txModelGetInputCount(const TxModel *model);
TxValueInfo txModelGetInput(const TxModel *model, size_t index);
/// 0 for a model that specializes, whose results depend on the call.
size_t txModelGetResultCount(const TxModel *model);
TxValueInfo txModelGetResult(const TxModel *model, size_t index);
void txModelDestroy(TxModel *model);

/// The results of one call. They share no memory with each other or an input.
typedef struct TxResults TxResults;

/// Checks the inputs, and only reads them. On the host they need no alignment,
/// and any byte but 0 is a true boolean.
TxError *txModelRun(TxModel *model, const TxTensor *inputs, size_t inputCount,
                    TxResults **results);
/// Computes the results in `outputs`, without a copy. Each must be aligned for
/// its element type, have its result's type and shape, and overlap no input or
/// other output. A dynamic size is checked last; after that error, or one of an
/// op, the outputs' elements are unspecified.
TxError *txModelRunInto(TxModel *model, const TxTensor *inputs,
                        size_t inputCount, const TxTensor *outputs,
                        size_t outputCount);
/// The same two on a chosen GPU and stream, where null stands for the defaults.
/// Each input and output may be on the host or on the device.
TxError *txModelRunOn(TxModel *model, const TxPlacement *placement,
                      const TxTensor *inputs, size_t inputCount,
                      TxResults **results);
TxError *txModelRunIntoOn(TxModel *model, const TxPlacement *placement,
                          const TxTensor *inputs, size_t inputCount,
                          const TxTensor *outputs, size_t outputCount);
size_t txResultsGetCount(const TxResults *results);
/// The view lives as long as `results`.
TxTensor txResultsGet(const TxResults *results, size_t index);
/// A new list of one result, whose memory then outlives that of the others.
TxResults *txResultsSelect(const TxResults *results, size_t index);
/// Lets another `CUstream` use a result on the device: the stream waits for the
/// result, whose memory is not reused under it.
TxError *txResultsShare(const TxResults *results, size_t index,
                        void *consumerStream);
/// A new list of one result on the host. If the result is on the device, waits
/// for it and copies it.
TxError *txResultsCopyToHost(const TxResults *results, size_t index,
                             TxResults **copy);
void txResultsDestroy(TxResults *results);

#ifdef __cplusplus
}
#endif

#endif // TENSOR_OPT_C_COMPILER_H
