// Stands in for a symbolic link to tensor-opt, which a wheel cannot hold.

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char kTarget[] = "tensor-opt";

// A shell's status for a command that it cannot run.
static int fail(const char *self, const char *path) {
  fprintf(stderr, "%s: error: ", self);
  perror(path);
  return 127;
}

int main(int argc, char **argv) {
  // Not argv[0], which may be a link with another name, in another folder.
  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
    return fail(argv[0], "/proc/self/exe");

  char target[sizeof self + sizeof kTarget];
  int folderLength = (int)(strrchr(self, '/') - self);
  snprintf(target, sizeof target, "%.*s/%s", folderLength, self, kTarget);
  argv[0] = self;
  execv(target, argv);
  return fail(self, target);
}
