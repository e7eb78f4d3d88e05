#include "core/forms.h"

#include "core/cancel.h"
#include "core/clock.h"

#include <string.h>

enum { LIMIT_SHARE = 4, ANY_DEVICE = SBL_DEVICE_COUNT };

static TAILQ_HEAD(, sbl_form) by_use = TAILQ_HEAD_INITIALIZER(by_use); // the oldest first
static sbl_form *being_built;

static void free_form(const sbl_form *form) {
  sbl_pool pool = form->pool; // the form itself is in it
  sbl_pool_free(&pool);
}

static bool drop_oldest(const sbl_forms *owner, int device) {
  sbl_form *form = NULL;
  TAILQ_FOREACH(form, &by_use, by_use) {
    if (form->pins || (owner && form->owner != owner)) continue;
    if (device != ANY_DEVICE && !form->pool.bytes_on[device]) continue;
    TAILQ_REMOVE(&by_use, form, by_use);
    LIST_REMOVE(form, of_owner);
    free_form(form);
    return true;
  }
  return false;
}

void sbl_forms_drop(const sbl_forms *forms) {
  while (!(forms && LIST_EMPTY(forms)) && drop_oldest(forms, ANY_DEVICE))
    ;
}

// A form with no memory on the device may be all that pins one which has some.
bool sbl_forms_evict(sbl_device device) {
  if (drop_oldest(NULL, (int)device)) return true;
  const sbl_form *form = NULL;
  TAILQ_FOREACH(form, &by_use, by_use) {
    if (form->pool.bytes_on[device] && drop_oldest(form->owner, ANY_DEVICE)) return true;
  }
  return false;
}

static size_t bytes_on(sbl_device device, bool with_pinned) {
  size_t bytes = 0;
  const sbl_form *form = NULL;
  TAILQ_FOREACH(form, &by_use, by_use) {
    if (with_pinned || !form->pins) bytes += form->pool.bytes_on[device];
  }
  return bytes;
}

size_t sbl_forms_evictable_bytes(sbl_device device) {
  return bytes_on(device, false);
}

size_t sbl_forms_bytes(const sbl_forms *forms) {
  size_t bytes = 0;
  const sbl_form *form = NULL;
  LIST_FOREACH(form, forms, of_owner) {
    bytes += sbl_pool_bytes(&form->pool);
  }
  return bytes;
}

static void keep_within_bounds(const sbl_form *newest) {
  int count = 0;
  const sbl_form *form = NULL;
  LIST_FOREACH(form, newest->owner, of_owner) {
    count++;
  }
  while (count-- > SBL_MOST_FORMS && drop_oldest(newest->owner, ANY_DEVICE))
    ;
  for (sbl_device device = 0; device < SBL_DEVICE_COUNT; device++)
    while (newest->pool.bytes_on[device] &&
           bytes_on(device, true) > sbl_memory_limit(device) / LIMIT_SHARE &&
           drop_oldest(NULL, (int)device))
      ;
}

static sbl_status build(sbl_forms *forms, const sbl_form_type *type, sbl_form_key key,
                        const void *context, sbl_form **result) {
  sbl_pool pool = {0};
  sbl_pool scratch = {0};
  sbl_form *form = NULL;
  SBL_TRY(sbl_allocate(&pool, SBL_CPU, 1, type->bytes, &form));
  *form = (sbl_form){.pool = pool, .type = type, .key = key, .pins = 1, .owner = forms};

  double start = sbl_timed_clock();
  sbl_form *outer = being_built;
  being_built = form;
  sbl_status status = type->build(form, context, &scratch);
  being_built = outer;
  sbl_pool_free(&scratch);
  if (status == SBL_OK) status = sbl_cancel_status();
  if (status == SBL_OK && form->pool.bytes_on[SBL_CUDA]) status = sbl_synchronize();
  if (status == SBL_OK) {
    form->seconds += sbl_timed_clock() - start;
    LIST_INSERT_HEAD(forms, form, of_owner);
    TAILQ_INSERT_TAIL(&by_use, form, by_use);
    keep_within_bounds(form);
    *result = form;
  } else {
    free_form(form);
  }
  sbl_untimed_seconds += sbl_timed_clock() - start;
  return status;
}

static void unpin(void *form) {
  ((sbl_form *)form)->pins--;
}

sbl_status sbl_form_for(sbl_pool *holder, sbl_forms *forms, const sbl_form_type *type,
                        sbl_form_key key, const void *context, void *result) {
  sbl_form *form = NULL;
  LIST_FOREACH(form, forms, of_owner) {
    if (form->type == type && memcmp(&form->key, &key, sizeof key) == 0) break;
  }
  if (form) {
    form->pins++;
    TAILQ_REMOVE(&by_use, form, by_use);
    TAILQ_INSERT_TAIL(&by_use, form, by_use);
  } else {
    SBL_TRY(build(forms, type, key, context, &form));
  }
  SBL_TRY(sbl_defer(holder, unpin, form));
  if (being_built) being_built->seconds += form->seconds;
  memcpy(result, &form, sizeof(void *));
  return SBL_OK;
}
