#include "bindings/operation.h"

#include "core/threads.h"

#include <string.h>

enum { MOST_KERNELS = 64 };

#define FIELD(name) SBL_FIELD_OF(sbl_job, name)

static const sbl_named_field common_options[] = {
    {"kernel"},
    {FIELD(threads), SBL_AN_INTEGER(0, 1, SBL_MAX_THREADS)},
    {FIELD(verify), SBL_A_BOOLEAN(false)},
    {0}};

static const sbl_named_field common_results[] = {
    {FIELD(seconds), SBL_NUMBER},
    {FIELD(setup_seconds), SBL_NUMBER},
    {FIELD(kernel_used), SBL_STRING},
    {"device", SBL_PLACE(sbl_job, device_used), SBL_STRING},
    {FIELD(error), SBL_NUMBER, SBL_ONLY_IF(sbl_job, verify)},
    {0}};

// A name that only another device has is accepted here, and refused by the driver.
static const char *read_kernel_name(sbl_options given, const sbl_operation *operation) {
  const char *names[MOST_KERNELS] = {NULL};
  for (const sbl_kernel *kernel = operation->kernels; kernel->name; kernel++) {
    const char **slot = names;
    while (*slot && strcmp(*slot, kernel->name) != 0)
      slot++;
    *slot = kernel->name;
  }
  return names[sbl_choice_option(given, "kernel", 0, names)];
}

sbl_options sbl_read_job(lua_State *L, int index, const char *call, const sbl_operation *operation,
                         sbl_job *job) {
  const sbl_named_field options[] = {{"own", .kind = SBL_INCLUDED, .fields = operation->options},
                                     {"common", .kind = SBL_INCLUDED, .fields = common_options},
                                     {0}};
  sbl_job_start(job, operation);
  sbl_options given = sbl_read_options(L, index, call, options, job);
  job->kernel_name = read_kernel_name(given, operation);
  const char *names[SBL_MOST_FIELD_NAMES] = {NULL};
  sbl_add_option_names(options, names);
  for (const char **name = names, **next = job->given; *name; name++)
    if (sbl_push_option(given, *name)) {
      *next++ = *name;
      lua_pop(L, 1);
    }
  job->pool = sbl_push_scratch(L);
  return given;
}

int sbl_push_result(lua_State *L, const sbl_job *job, int out_at) {
  sbl_outputs outputs = {job->pool, out_at};
  lua_createtable(L, 0, 16);
  sbl_set_fields(L, common_results, job, outputs);
  sbl_set_fields(L, job->operation->results, job, outputs);
  sbl_set_counts(L, &job->counts);
  return 1;
}

int sbl_run_job(lua_State *L, sbl_job *job, int out_at) {
  size_t bytes_before = sbl_forms_bytes(job->forms);
  sbl_check(L, sbl_measure(job));
  size_t bytes_after = sbl_forms_bytes(job->forms);
  if (bytes_after > bytes_before) sbl_report_bytes(L, bytes_after - bytes_before);
  return sbl_push_result(L, job, out_at);
}
