// Cached forms: layouts that are made from an object, and kept with it for later calls.
//
// A form is pinned by a pool, until that is freed. Others are dropped, least recently used first,
// when an object has too many, when all forms together pass a quarter of a device's memory limit,
// or when an allocation needs the room. Only Lua's own thread calls these functions.
#pragma once

#include "core/memory.h"

#include <sys/queue.h>

enum { SBL_MOST_FORMS = 12 }; // of one object

typedef struct sbl_form sbl_form;

// An object's forms. It starts as {0}, and must not move while it has any.
typedef LIST_HEAD(sbl_forms, sbl_form) sbl_forms;

typedef struct {
  size_t bytes; // of its struct, which starts with an sbl_form
  // Fills the zeroed struct, and allocates in its pool. `scratch` is freed when it returns.
  sbl_status (*build)(void *form, const void *context, sbl_pool *scratch);
} sbl_form_type;

// All that a form depends on, other than its object and its type.
typedef struct {
  uint64_t words[12];
} sbl_form_key;

struct sbl_form {
  sbl_pool pool;  // it may pin the forms that this one is made from
  double seconds; // to build it and those
  const sbl_form_type *type;
  sbl_form_key key;
  int pins;
  const sbl_forms *owner;
  LIST_ENTRY(sbl_form) of_owner;
  TAILQ_ENTRY(sbl_form) by_use;
};

// Stores the form's address in the pointer that `result` points to, and pins it with `holder`. If
// it is not there it is built, and the time goes to sbl_untimed_seconds.
sbl_status sbl_form_for(sbl_pool *holder, sbl_forms *forms, const sbl_form_type *type,
                        sbl_form_key key, const void *context, void *result);

size_t sbl_forms_bytes(const sbl_forms *forms);

// Drops the forms that are not pinned: those of one object, or with NULL, of all.
void sbl_forms_drop(const sbl_forms *forms);

// For the ledger: dropping the least recently used form with memory on a device, if there is one,
// and the bytes that such forms hold.
bool sbl_forms_evict(sbl_device device);
size_t sbl_forms_evictable_bytes(sbl_device device);
