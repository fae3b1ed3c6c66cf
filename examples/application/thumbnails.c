// Scales each frame of a stream of binary PPM images with a compiled model.
//
//   thumbnails SIDE < frames.ppm > small.ppm

#include "shrink.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { kChannels = 3, kMaxSide = 32768 };

typedef struct Frame {
  int64_t sizes[3];
  uint8_t *pixels;
} Frame;

static bool complain(const char *message) {
  fprintf(stderr, "thumbnails: %s\n", message);
  return false;
}

/// Reports what a function of the library returned.
static bool check(const TxLibrary *library, char *error) {
  if (!error)
    return true;
  complain(error);
  library->releaseError(error);
  return false;
}

/// Skips blanks and comments, and says whether anything follows.
static bool skipBlanks(void) {
  int next;
  while (scanf(" ") != EOF && (next = getchar()) != EOF) {
    if (next != '#')
      return ungetc(next, stdin) != EOF;
    while (next != '\n' && next != EOF)
      next = getchar();
  }
  return false;
}

static bool readNumber(int64_t *number) {
  return skipBlanks() && scanf("%9" SCNd64, number) == 1 && *number > 0 &&
         *number <= kMaxSide;
}

static bool readFrame(Frame *frame) {
  int64_t width, height, white;
  if (getchar() != 'P' || getchar() != '6' || !readNumber(&width) ||
      !readNumber(&height) || !readNumber(&white) || white != 255 ||
      getchar() == EOF)
    return complain("the input is not a binary PPM image of 8 bits");
  size_t bytes = (size_t)(height * width * kChannels);
  free(frame->pixels);
  *frame = (Frame){{height, width, kChannels}, malloc(bytes)};
  if (!frame->pixels)
    return complain("out of memory");
  return fread(frame->pixels, 1, bytes, stdin) == bytes ||
         complain("the input ends within an image");
}

static bool writeFrame(const TxTensor *image) {
  int64_t height = image->sizes[0], width = image->sizes[1];
  size_t bytes = (size_t)(height * width * kChannels);
  printf("P6\n%" PRId64 " %" PRId64 "\n255\n", width, height);
  return (fwrite(image->data, 1, bytes, stdout) == bytes &&
          fflush(stdout) == 0) ||
         complain("cannot write the output");
}

static bool shrink(const TxLibrary *library, TxInstance *instance,
                   const Frame *frame, int64_t side) {
  const TxTensor inputs[] = {{TxUInt8, 3, frame->sizes, frame->pixels, false},
                             {TxInt64, 0, NULL, &side, false}};
  const TxTensor *thumbnail;
  if (!check(library, library->run(instance, NULL, inputs, 2, &thumbnail, 1)))
    return false;
  bool isWritten = writeFrame(thumbnail);
  library->releaseResult(thumbnail);
  return isWritten;
}

int main(int argc, char **argv) {
  char *end = NULL;
  int64_t side = argc == 2 ? strtoll(argv[1], &end, 10) : 0;
  if (side <= 0 || side > kMaxSide || *end) {
    fprintf(stderr, "usage: thumbnails SIDE < frames.ppm > small.ppm\n");
    return EXIT_FAILURE;
  }

  // One instance serves all frames, so its threads and memory are reused.
  const TxLibrary *library = txGetLibrary();
  TxInstance *instance;
  bool isOk = check(library, library->open(NULL, &instance));
  Frame frame = {{0}, NULL};
  while (isOk && skipBlanks())
    isOk = readFrame(&frame) && shrink(library, instance, &frame, side);
  free(frame.pixels);
  library->close(instance);
  return isOk ? EXIT_SUCCESS : EXIT_FAILURE;
}
