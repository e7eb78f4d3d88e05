#include "core/status.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 8192 }; // room for the longest path and a cause

const char *const sbl_status_names[] = {"ok",     "argument",    "input",     "io",
                                        "oom",    "unsupported", "device",    "compile",
                                        "verify", "timeout",     "interrupt", NULL};

static char message[MESSAGE_BYTES];
static pthread_mutex_t message_lock = PTHREAD_MUTEX_INITIALIZER;

void sbl_set_message(const char *format, ...) {
  char text[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  pthread_mutex_lock(&message_lock);
  vsnprintf(text, sizeof text, format, arguments);
  memcpy(message, text, strlen(text) + 1);
  pthread_mutex_unlock(&message_lock);
  va_end(arguments);
}

const char *sbl_message(void) {
  return message;
}
