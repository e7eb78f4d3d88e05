#include "core/cancel.h"
#include "core/clock.h"
#include "core/threads.h"
#include "measure/operation.h"
#include "measure/stopwatch.h"

#include <string.h>

void sbl_job_start(sbl_job *job, const sbl_operation *operation) {
  job->operation = operation;
  job->kernel_name = "auto";
  sbl_set_defaults(job, operation->options);
}

static bool serves(const sbl_kernel *kernel, sbl_device device) {
  return kernel->device == device || kernel->device == SBL_SERIAL;
}

const sbl_kernel *sbl_find_kernel(const sbl_operation *operation, const char *name,
                                  sbl_device device) {
  for (const sbl_kernel *kernel = operation->kernels; kernel->name; kernel++)
    if (serves(kernel, device) && strcmp(kernel->name, name) == 0) return kernel;
  return NULL;
}

bool sbl_can_run(const sbl_operation *operation, const sbl_kernel *kernel, sbl_device device) {
  return serves(kernel, device) &&
         !(kernel->available && kernel->available(operation) == SBL_UNSUPPORTED);
}

bool sbl_is_given(const sbl_job *job, const char *option) {
  for (const char *const *name = job->given; *name; name++)
    if (strcmp(*name, option) == 0) return true;
  return false;
}

static bool obeys(const sbl_kernel *kernel, const char *option) {
  if (strcmp(option, "threads") == 0) return kernel->device == SBL_CPU;
  for (const char *word = kernel->obeys; *word; word += strspn(word, " ")) {
    size_t length = strcspn(word, " ");
    if (strncmp(word, option, length) == 0 && !option[length]) return true;
    word += length;
  }
  return false;
}

// A sweep over an option that changes nothing would plot noise.
static sbl_status check_obeyed(const sbl_job *job, const char *option) {
  if (obeys(job->kernel, option)) return SBL_OK;
  if (sbl_is_reference(job) && job->threads == 1 && strcmp(option, "threads") == 0) return SBL_OK;
  bool is_a_tuning = false;
  for (const sbl_kernel *other = job->operation->kernels; other->name; other++) {
    if (!obeys(other, option)) continue;
    is_a_tuning = true;
    if (other->run && other->device == job->device)
      return sbl_fail(SBL_UNSUPPORTED, "%s has no effect on kernel \"%s\"; kernel \"%s\" has it",
                      option, job->kernel->name, other->name);
  }
  if (!is_a_tuning) return SBL_OK;
  return sbl_fail(SBL_UNSUPPORTED, "%s has no effect on %s", option, sbl_device_names[job->device]);
}

static sbl_status settle_kernel(sbl_job *job) {
  if (!job->kernel) job->kernel = sbl_find_kernel(job->operation, job->kernel_name, job->device);
  const char *title = job->operation->title;
  if (!job->kernel)
    return sbl_fail(SBL_UNSUPPORTED, "there is no %s%skernel \"%s\" on %s", title ? title : "",
                    title ? " " : "", job->kernel_name, sbl_device_names[job->device]);
  if (job->kernel->available) SBL_TRY(job->kernel->available(job->operation));
  for (const char *const *option = job->given; *option; option++)
    SBL_TRY(check_obeyed(job, *option));
  return SBL_OK;
}

sbl_status sbl_job_form(sbl_job *job, const sbl_form_type *type, sbl_form_key key,
                        const void *context, void *result) {
  sbl_form *form = NULL;
  SBL_TRY(sbl_form_for(job->scratch, job->forms, type, key, context, &form));
  job->setup_seconds += form->seconds;
  memcpy(result, &form, sizeof(void *));
  return SBL_OK;
}

static sbl_device running_device(const sbl_job *job) {
  return sbl_is_reference(job) ? SBL_CPU : job->device;
}

static sbl_status prepare_kernel(sbl_job *job) {
  job->kernel_used = job->kernel->name;
  if (job->kernel->prepare && !job->is_empty) SBL_TRY(job->kernel->prepare(job));
  return sbl_cancel_status();
}

sbl_status sbl_prepare_job(sbl_job *job) {
  const sbl_operation *operation = job->operation;
  if (operation->begin) SBL_TRY(operation->begin(job));
  bool is_auto = !job->kernel->run;
  if (is_auto) SBL_TRY(operation->choose(job));
  sbl_status status = prepare_kernel(job);
  if (status != SBL_OOM || !is_auto || !operation->leanest ||
      job->kernel == operation->leanest(job))
    return status;
  sbl_pool_free(job->scratch);
  job->kernel = operation->leanest(job);
  job->setup_seconds = 0;
  return prepare_kernel(job);
}

static sbl_status run_steps(sbl_job *job) {
  const sbl_operation *operation = job->operation;
  if (operation->compose) return operation->compose(job);
  SBL_TRY(sbl_prepare_job(job));
  if (job->is_empty) return SBL_OK;
  SBL_TRY(sbl_time(running_device(job), job->kernel->run, job, &job->seconds, &job->counts));
  if (operation->finish) SBL_TRY(operation->finish(job));
  return job->verify ? operation->verify(job) : SBL_OK;
}

sbl_status sbl_measure(sbl_job *job) {
  SBL_TRY(settle_kernel(job));
  sbl_pool scratch = {0};
  job->scratch = &scratch;
  job->passes = 1;
  int team = sbl_threads();
  sbl_set_threads(job->threads ? job->threads : sbl_team_for(job->operation->cost(job).terms));
  sbl_status status = run_steps(job);
  sbl_set_threads(team);
  sbl_pool_free(&scratch);
  job->scratch = NULL;

  sbl_cost cost = job->operation->cost(job);
  job->device_used = sbl_device_backend(running_device(job))->label;
  job->bytes = cost.bytes * job->passes;
  job->bandwidth = job->seconds ? (double)job->bytes / job->seconds : 0;
  job->rate = job->seconds ? cost.operations * (double)job->passes / job->seconds : 0;
  return status;
}
