#include "measure/field.h"

#include <string.h>

void sbl_store_integer(void *object, const sbl_named_field *field, int64_t value) {
  memcpy((char *)object + field->offset, &value, field->bytes);
}

int64_t sbl_load_integer(const void *object, size_t offset, size_t bytes) {
  int64_t value = 0;
  memcpy(&value, (const char *)object + offset, bytes);
  return value;
}

void sbl_set_defaults(void *object, const sbl_named_field *options) {
  for (const sbl_named_field *option = options; option->name; option++) {
    char *place = (char *)object + option->offset;
    if (option->fields)
      sbl_set_defaults(place, option->fields);
    else if (option->kind == SBL_NUMBER)
      memcpy(place, &option->number.fallback, sizeof(double));
    else
      sbl_store_integer(object, option, option->integer.fallback);
  }
}
