#include "runtime/openmp_settings.h"

#include "runtime/command_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

// Some 50 to 200 microseconds. With libgomp's own 300,000, a waiting thread burns whole time slices
// that the thread it waits for, or another program, needs.
static const char spin_count[] = "4000";
static const char restarted[] = "SBL_SET_SPINCOUNT";

void sbl_settle_openmp(char **argv, bool bind) {
  const char *binding = getenv("OMP_PROC_BIND");
  bool needs_binding = bind && (!binding || strcasecmp(binding, "false") == 0);
  bool needs_bound = !getenv("GOMP_SPINCOUNT") && !getenv("OMP_WAIT_POLICY");
  if (needs_binding) {
    setenv("OMP_PROC_BIND", "spread", 1);
    setenv("OMP_PLACES", "cores", 0);
  }
  if (needs_bound) {
    setenv("GOMP_SPINCOUNT", spin_count, 1);
    setenv(restarted, "1", 1);
  }
  if (needs_binding || needs_bound) {
    execv("/proc/self/exe", argv);
    perror("sbl: cannot start again with OpenMP's settings");
    exit(SBL_EXIT_ERROR);
  }
  if (getenv(restarted)) unsetenv("GOMP_SPINCOUNT"); // a program that a script times keeps its own
  unsetenv(restarted);
  prctl(PR_SET_NAME, basename(argv[0])); // which would be "exe"
}
