// A measured operation is data, and sbl_measure runs any of them. docs/architecture.md walks
// through adding one.
#pragma once

#include "core/forms.h"
#include "measure/counts.h"
#include "measure/field.h"

typedef struct sbl_operation sbl_operation;

// Each takes the operation's own job, which starts with an sbl_job.
typedef sbl_status sbl_job_step(void *job);

// The device of the reference, which runs on one thread of the host wherever its operands are.
#define SBL_SERIAL SBL_DEVICE_COUNT

typedef struct {
  const char *name;
  sbl_device device;
  // The options that it takes, of those that only some kernels do, with spaces between. A kernel of
  // the CPU takes `threads` too.
  const char *obeys;
  sbl_job_step *prepare; // outside the timing; may be NULL
  sbl_job_step *run;     // timed, and on a GPU only queued; NULL for `auto`
  sbl_status (*available)(const sbl_operation *operation); // NULL if it always is
} sbl_kernel;

typedef struct {
  uint64_t terms;    // multiply-adds in one pass; with few, it runs on one thread
  double operations; // what its `rate` counts, in one pass
  size_t bytes;      // the least that any kernel must move in one pass
} sbl_cost;

struct sbl_operation {
  const char *name;
  const char *title; // for messages, if it shares its kernels' names with another; or NULL
  const sbl_named_field *options; // beside `kernel`, `threads` and `verify`
  const sbl_named_field *results; // beside the times, `kernel_used`, `device` and `error`
  const sbl_kernel *kernels;      // with rows for `auto` and `reference`; ends with {0}
  sbl_cost (*cost)(const void *job);
  sbl_job_step *begin;  // checks and prepares what no kernel's choice changes; may be NULL
  sbl_job_step *choose; // replaces `auto` in the job
  // What `auto` stands for when its choice has no room to prepare; may be NULL.
  const sbl_kernel *(*leanest)(const void *job);
  sbl_job_step *finish; // after the timing; may be NULL
  sbl_job_step *verify; // sets `error`, or fails with SBL_VERIFY
  // For an operation made of another's jobs: it takes the place of all the steps, and sets the
  // times.
  sbl_job_step *compose;
};

enum { SBL_MOST_OPTIONS = 32 };

typedef struct {
  const sbl_operation *operation;
  const char *kernel_name;
  int threads; // 0 leaves it to the driver
  bool verify;
  const char *given[SBL_MOST_OPTIONS]; // the names of the options that the user gave

  // The caller sets these from the operands.
  sbl_device device;
  sbl_forms *forms; // of the operand that keeps the layouts
  sbl_pool *pool;   // for the outputs

  const sbl_kernel *kernel;
  sbl_pool *scratch; // freed, and its forms unpinned, when the job ends
  bool is_empty;     // `begin` found nothing to compute
  uint64_t passes;   // 1, unless the operation iterates

  const char *kernel_used, *device_used;
  double seconds, setup_seconds, error;
  size_t bytes;
  double bandwidth, rate;
  sbl_counts counts;
} sbl_job;

// Rows for the results of an operation whose cost in bytes tells the user something.
#define SBL_TRAFFIC_RESULTS                      \
  {SBL_FIELD_OF(sbl_job, bytes), SBL_INTEGER}, { \
    SBL_FIELD_OF(sbl_job, bandwidth), SBL_NUMBER \
  }

// Gives a zeroed job its operation and the default options.
void sbl_job_start(sbl_job *job, const sbl_operation *operation);

// Finds the kernel, unless the job has one, and then sets the threads, prepares, times and
// verifies.
sbl_status sbl_measure(sbl_job *job);

// For a job within another's: all that comes before the timing. It needs its `scratch`.
sbl_status sbl_prepare_job(sbl_job *job);

// As sbl_form_for. The form is pinned for the job, and its time to build counts as set-up.
sbl_status sbl_job_form(sbl_job *job, const sbl_form_type *type, sbl_form_key key,
                        const void *context, void *result);

// NULL if the device has no kernel of that name.
const sbl_kernel *sbl_find_kernel(const sbl_operation *operation, const char *name,
                                  sbl_device device);

// Whether the row is one that this device, and the libraries that are installed, can run.
bool sbl_can_run(const sbl_operation *operation, const sbl_kernel *kernel, sbl_device device);

bool sbl_is_given(const sbl_job *job, const char *option);

static inline bool sbl_is_reference(const sbl_job *job) {
  return job->kernel->device == SBL_SERIAL;
}
