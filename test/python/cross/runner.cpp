// Runs the entry points of shared libraries, on requests from standard input.
// All numbers are 64-bit words. A list is its length and then its entries.
//
//   request: the library's path, the inputs (sizes, bytes), and the results
//            (rank, bytes of an element)
//   reply:   an error message, or else an empty one and the results (sizes,
//            bytes)

#include "Runtime/Runtime.h"

#include "tensor-opt-c/Runtime.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <memory>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

using mlir::tx::runtime::CallResult;
using mlir::tx::runtime::Runtime;

/// The end of the input ends the process.
static void receive(void *data, size_t bytes) {
  if (std::fread(data, 1, bytes, stdin) != bytes)
    std::exit(0);
}

static size_t receiveWord() {
  uint64_t word = 0;
  receive(&word, sizeof word);
  return word;
}

template <typename List>
static List receiveList() {
  List list(receiveWord(), 0);
  receive(list.data(), list.size() * sizeof list[0]);
  return list;
}

/// The elements end where an unreadable page starts.
static std::shared_ptr<char> receiveElements() {
  size_t bytes = receiveWord();
  size_t page = sysconf(_SC_PAGESIZE);
  size_t length = (bytes + page - 1) / page * page + page;
  auto *start =
      static_cast<char *>(mmap(nullptr, length, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char *end = start + length - page;
  mprotect(end, page, PROT_NONE);
  receive(end - bytes, bytes);
  return {end - bytes, [=](char *) { munmap(start, length); }};
}

template <typename T>
static void sendList(const T *entries, uint64_t count) {
  std::fwrite(&count, sizeof count, 1, stdout);
  std::fwrite(entries, sizeof(T), count, stdout);
}

static void serve(Runtime &runtime) {
  void *library = dlopen(receiveList<std::string>().c_str(), RTLD_NOW);
  if (!library) {
    std::fprintf(stderr, "%s\n", dlerror());
    std::exit(1);
  }
  std::vector<TxBuffer> inputs(receiveWord());
  std::vector<std::vector<int64_t>> inputShapes;
  std::vector<std::shared_ptr<char>> elements;
  for (TxBuffer &input : inputs) {
    inputShapes.push_back(receiveList<std::vector<int64_t>>());
    elements.push_back(receiveElements());
    input = {elements.back().get(), inputShapes.back().data()};
  }
  std::vector<TxBuffer> outputs(receiveWord());
  std::vector<std::vector<int64_t>> shapes;
  std::vector<size_t> elementBytes;
  for (TxBuffer &output : outputs) {
    output = {nullptr, shapes.emplace_back(receiveWord()).data()};
    elementBytes.push_back(receiveWord());
  }

  auto entry = reinterpret_cast<TxEntry>(dlsym(library, "main"));
  CallResult result = runtime.call(entry, inputs, outputs);
  std::string error = result.error.value_or("");
  sendList(error.data(), error.size());
  for (size_t k = 0; error.empty() && k < outputs.size(); ++k) {
    size_t bytes = elementBytes[k];
    for (int64_t size : shapes[k])
      bytes *= size;
    sendList(shapes[k].data(), shapes[k].size());
    sendList(static_cast<const char *>(outputs[k].data), bytes);
  }
  std::fflush(stdout);
  dlclose(library);
}

int main() {
  Runtime runtime(/*threads=*/3);
  for (;;)
    serve(runtime);
}
