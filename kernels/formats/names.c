#include "formats/names.h"

#include <string.h>
#include <zlib.h>

static sbl_text name_of(const sbl_names *names, uint64_t number) {
  return (sbl_text){names->text + (number ? names->ends[number - 1] : 0),
                    names->text + names->ends[number]};
}

static uint32_t *slot_for(const sbl_names *names, sbl_text name) {
  size_t length = sbl_text_length(name);
  uint64_t hash = crc32_z(0, (const Bytef *)name.begin, length) * 0x9e3779b97f4a7c15 >> 32;
  for (;; hash++) {
    uint32_t *slot = &names->slots[hash & (names->slot_count - 1)];
    if (!*slot) return slot;
    sbl_text known = name_of(names, *slot - 1);
    if (sbl_text_length(known) == length && !memcmp(known.begin, name.begin, length)) return slot;
  }
}

static sbl_status make_room(sbl_names *names, size_t used, size_t more) {
  if (used + more >= names->text_room) {
    names->text_room = 2 * (used + more) + 1;
    SBL_TRY(sbl_enlarge(names->pool, &names->text, used, names->text_room));
  }
  if (2 * names->count < names->slot_count) return SBL_OK;
  names->slot_count = names->slot_count ? 2 * names->slot_count : 64;
  SBL_TRY(sbl_enlarge(names->pool, &names->ends, names->count * sizeof *names->ends,
                      names->slot_count / 2 * sizeof *names->ends));
  SBL_TRY(sbl_enlarge(names->pool, &names->slots, 0, names->slot_count * sizeof *names->slots));
  for (uint64_t number = 0; number < names->count; number++)
    *slot_for(names, name_of(names, number)) = (uint32_t)number + 1;
  return SBL_OK;
}

sbl_status sbl_number_name(sbl_names *names, sbl_text name, uint64_t *number) {
  size_t used = names->count ? names->ends[names->count - 1] : 0;
  SBL_TRY(make_room(names, used, sbl_text_length(name)));
  char *end = names->text + used;
  for (const char *at = name.begin; at < name.end; at++) {
    *end++ = *at;
    at += *at == '"' && at + 1 < name.end && at[1] == '"';
  }
  uint32_t *slot = slot_for(names, (sbl_text){names->text + used, end});
  if (!*slot && names->count == INT32_MAX)
    return sbl_fail(SBL_INPUT, "the names are past the limit of 2^31 - 1 vertices");
  if (!*slot) {
    names->ends[names->count++] = (uint64_t)(end - names->text);
    *slot = (uint32_t)names->count;
  }
  *number = *slot - 1;
  return SBL_OK;
}
