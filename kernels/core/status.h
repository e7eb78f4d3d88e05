// How the kernel library reports failure: a status, and a message kept for the caller.
#pragma once

typedef enum {
  SBL_OK,
  SBL_ARGUMENT,
  SBL_INPUT,
  SBL_IO,
  SBL_OOM,
  SBL_UNSUPPORTED,
  SBL_DEVICE,
  SBL_COMPILE,
  SBL_VERIFY,
  SBL_TIMEOUT,
  SBL_INTERRUPT,
} sbl_status;

// The names that scripts see as an error's `kind`, by status; ends with NULL.
extern const char *const sbl_status_names[];

// Any thread may call this. The arguments may include sbl_message(), to add context to it.
__attribute__((format(printf, 1, 2))) void sbl_set_message(const char *format, ...);
const char *sbl_message(void);

// A macro, so that the compiler and the analyser see which status comes back.
#define sbl_fail(status, ...) (sbl_set_message(__VA_ARGS__), (status))

#define SBL_TRY(call)                  \
  do {                                 \
    sbl_status tried = (call);         \
    if (tried != SBL_OK) return tried; \
  } while (0)

// Lets the threads of a parallel region, which cannot return early, share one outcome.
static inline void sbl_keep_failure(_Atomic sbl_status *outcome, sbl_status status) {
  if (status != SBL_OK) *outcome = status;
}
