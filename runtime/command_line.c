#include "runtime/command_line.h"

#include "bindings/run.h"
#include "core/host_memory.h"
#include "core/integers.h"
#include "core/machine.h"
#include "core/simd.h"
#include "core/size.h"
#include "core/threads.h"
#include "core/version.h"
#include "runtime/openmp_settings.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: sbl [options] SCRIPT.lua [args]   run an experiment (- reads it from standard input)\n"
    "       sbl [options] RECIPE [args]       run a bundled recipe; RECIPE --help has its options\n"
    "       sbl [options]                     start the REPL\n"
    "       sbl recipes                       list the bundled recipes\n"
    "       sbl new RECIPE FILE               copy a recipe, to edit it\n"
    "       sbl info                          describe this build and this machine\n"
    "       sbl report DIR                    write a run as one HTML page, DIR/report.html\n"
    "       sbl diff OLD NEW                  set two runs side by side\n"
    "       sbl rerun DIR                     measure a run's script afresh\n"
    "       sbl merge DIR                     join the shards of a run\n"
    "       sbl help [NAME]                   describe a function of the Lua API\n"
    "\n"
    "options, which go before the script:\n"
    "  -e CODE                     run this Lua code first\n"
    "  -i                          enter the REPL afterwards\n"
    "  --device NAME               auto (the default), cpu, cuda[:N] or emulator; also SBL_DEVICE\n"
    "  --threads N                 CPU threads (default: one for each processor)\n"
    "  --bind                      pin the threads to cores\n"
    "  --huge-pages on|off         ask for huge pages for large buffers (default: on)\n"
    "  --seed N                    for generators and math.random (default: 1)\n"
    "  --memory-limit SIZE         on the run's device, such as 8GiB (default: all it has)\n"
    "  --out DIR                   the run's folder (default: results/NAME-TIMESTAMP)\n"
    "  --resume [--allow-edit]     go on with the run in --out, even if its script was edited\n"
    "  --shard I/N|slurm:N|mpi     do one share of each sweep, in DIR/shard-I of --out\n"
    "  --quiet                     no progress or notes on standard error\n"
    "  --version, --help\n";

enum {
  DEVICE = 256,
  THREADS,
  BIND,
  HUGE_PAGES,
  SEED,
  MEMORY_LIMIT,
  OUT,
  RESUME,
  ALLOW_EDIT,
  SHARD,
  QUIET,
  VERSION
};

static const struct option long_options[] = {
    {"device", required_argument, NULL, DEVICE},
    {"threads", required_argument, NULL, THREADS},
    {"bind", no_argument, NULL, BIND},
    {"huge-pages", required_argument, NULL, HUGE_PAGES},
    {"seed", required_argument, NULL, SEED},
    {"memory-limit", required_argument, NULL, MEMORY_LIMIT},
    {"out", required_argument, NULL, OUT},
    {"resume", no_argument, NULL, RESUME},
    {"allow-edit", no_argument, NULL, ALLOW_EDIT},
    {"shard", required_argument, NULL, SHARD},
    {"quiet", no_argument, NULL, QUIET},
    {"version", no_argument, NULL, VERSION},
    {"help", no_argument, NULL, 'h'},
    {0}};

__attribute__((format(printf, 1, 2))) _Noreturn static void wrong_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("sbl: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs("\nsbl --help lists the options\n", stderr);
  va_end(arguments);
  exit(SBL_EXIT_USAGE);
}

_Noreturn static void unknown_option(const char *word) {
  const char *names[SBL_COUNT(long_options)];
  for (size_t i = 0; i < SBL_COUNT(long_options); i++)
    names[i] = long_options[i].name;
  const char *nearest = word[1] == '-' ? sbl_nearest(word + 2, names) : NULL;
  if (nearest) wrong_usage("unknown option %s; did you mean --%s?", word, nearest);
  wrong_usage("unknown option %s", word);
}

static int64_t whole_number(const char *option, const char *text, int64_t least, int64_t most) {
  char *end = NULL;
  errno = 0;
  int64_t value = strtoll(text, &end, 10);
  if (errno || end == text || *end || value < least || value > most)
    wrong_usage("%s takes a whole number from %ld to %ld, not '%s'", option, least, most, text);
  return value;
}

// Each launcher has its own names for a process's rank and their number.
static void read_mpi_rank(sbl_command *command) {
  static const char *const names[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                         {"PMI_RANK", "PMI_SIZE"},
                                         {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
                                         {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (size_t i = 0; i < SBL_COUNT(names); i++) {
    const char *rank = getenv(names[i][0]);
    const char *count = getenv(names[i][1]);
    if (!rank || !count) continue;
    command->shards = whole_number(names[i][1], count, 1, INT32_MAX);
    command->shard = whole_number(names[i][0], rank, 0, command->shards - 1) + 1;
    return;
  }
  wrong_usage("--shard mpi finds no rank; start sbl with mpirun, mpiexec or srun");
}

static void read_shard(const char *text, sbl_command *command) {
  char first[24];
  int rest = 0;
  if (strcmp(text, "mpi") == 0) {
    read_mpi_rank(command);
  } else if (strncmp(text, "slurm:", 6) == 0) {
    const char *task = getenv("SLURM_ARRAY_TASK_ID");
    command->shards = whole_number("N in --shard slurm:N", text + 6, 1, INT32_MAX);
    if (!task)
      wrong_usage("--shard %s is for a job array: sbatch --array=0-%ld", text, command->shards - 1);
    command->shard =
        whole_number("with this --shard, the job array's task", task, 0, command->shards - 1) + 1;
  } else if (sscanf(text, "%23[^/]/%n", first, &rest) == 1 && rest) {
    command->shards = whole_number("N in --shard I/N", text + rest, 1, INT32_MAX);
    command->shard = whole_number("I in --shard I/N", first, 1, command->shards);
  } else {
    wrong_usage("--shard takes I/N, slurm:N or mpi, not '%s'", text);
  }
}

static void apply_option(int option, const char *value, sbl_command *command) {
  switch (option) {
    case 'e': command->snippets[command->snippet_count++] = value; break;
    case 'i': command->interactive = true; break;
    case THREADS: sbl_set_threads((int)whole_number("--threads", value, 1, SBL_MAX_THREADS)); break;
    case BIND: sbl_run.bind = true; break;
    case SEED:
      sbl_run.seed = whole_number("--seed", value, 0, INT64_MAX);
      command->has_seed = true;
      break;
    case SHARD: read_shard(value, command); break;
    case QUIET: command->quiet = true; break;
    case RESUME: command->resume = true; break;
    case ALLOW_EDIT: command->allow_edit = true; break;
    case OUT:
      if (!*value) wrong_usage("--out needs a folder's name");
      command->out = value;
      break;
    case HUGE_PAGES:
      sbl_huge_pages = strcmp(value, "on") == 0;
      if (!sbl_huge_pages && strcmp(value, "off") != 0)
        wrong_usage("--huge-pages takes on or off, not '%s'", value);
      break;
    case MEMORY_LIMIT:
      if (sbl_size_parse(value, &sbl_run.memory_limit) != SBL_OK)
        wrong_usage("--memory-limit: %s", sbl_message());
      break;
    case VERSION: exit(puts("sbl " SBL_VERSION) < 0 || fflush(stdout) != 0);
    default: exit(fputs(usage, stdout) < 0 || fflush(stdout) != 0);
  }
}

sbl_command sbl_parse_command_line(int argc, char **argv) {
  sbl_command command = {.argc = argc, .argv = argv, .snippets = calloc(argc + 1, sizeof(char *))};
  if (!command.snippets) exit(SBL_EXIT_ERROR);
  const char *device = getenv("SBL_DEVICE");
  const char *simd = getenv("SBL_SIMD");
  int threads = getenv("OMP_NUM_THREADS") ? sbl_threads() : sbl_machine_processors();
  sbl_set_threads((int)sbl_min(threads, SBL_MAX_THREADS));
  for (;;) {
    const char *word = argv[optind];
    int option = getopt_long(argc, argv, "+:e:ih", long_options, NULL);
    if (option == -1) break;
    if (option == '?') unknown_option(word);
    if (option == ':') wrong_usage("%s needs a value", word);
    if (option == DEVICE)
      device = optarg;
    else
      apply_option(option, optarg, &command);
  }
  if (command.resume && !command.out) wrong_usage("--resume needs --out DIR, the run's folder");
  if (command.shards && !command.out)
    wrong_usage("--shard needs --out DIR, the folder of all the shards");
  if (command.allow_edit && !command.resume) wrong_usage("--allow-edit goes with --resume");
  if (device && *device && !sbl_parse_device(device, &sbl_run.device))
    wrong_usage("the device is auto, cpu, cuda, cuda:N or emulator, not '%s'", device);
  if (simd && *simd && sbl_simd_force(simd) != SBL_OK) wrong_usage("SBL_SIMD: %s", sbl_message());
  sbl_settle_openmp(argv, sbl_run.bind);
  command.script = optind;
  return command;
}
