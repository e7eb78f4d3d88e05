// Tables that describe a struct's fields, so that one binding can read options into any struct and
// one can turn any result into a table. A table ends with {0}.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
  SBL_BY_HAND, // an option that the operation's own binding reads, such as an array
  SBL_INTEGER, // of any width; an enum too
  SBL_NUMBER,
  SBL_BOOLEAN,
  SBL_CHOICE,   // an enum, by the names of its values
  SBL_SEED,     // the run's unless it is given
  SBL_NESTED,   // a struct, given as a table of its own
  SBL_INCLUDED, // a struct, whose fields are named as if they were this one's
  SBL_STRING,   // in results only
  SBL_ARRAY,    // the same; an sbl_storage
} sbl_field_kind;

typedef struct sbl_named_field {
  const char *name;
  size_t offset, bytes;
  sbl_field_kind kind;
  union {
    struct {
      int64_t fallback, least, most;
    } integer; // the fallback is that of a boolean and a choice too
    struct {
      double fallback, least, most;
    } number;
  };
  const char *const *choices;
  const struct sbl_named_field *fields;
  // A word that an integer or a boolean option takes too, and the value that it stands for.
  const char *word;
  int64_t word_value;
  // A result is left out unless the integer or boolean in this place is not zero.
  size_t condition_offset, condition_bytes;
} sbl_named_field;

#define SBL_PLACE(Struct, member) offsetof(Struct, member), sizeof((Struct *)0)->member
#define SBL_FIELD_OF(Struct, member) #member, SBL_PLACE(Struct, member)

// What follows the name and the place. A default may lie outside the range, to mean "not given".
#define SBL_AN_INTEGER(fallback, least, most) SBL_INTEGER, .integer = {fallback, least, most}
#define SBL_A_NUMBER(fallback, least, most) SBL_NUMBER, .number = {fallback, least, most}
#define SBL_A_BOOLEAN(fallback) SBL_BOOLEAN, .integer = {fallback}
#define SBL_A_CHOICE(fallback, names) SBL_CHOICE, .integer = {fallback}, .choices = (names)
#define SBL_ONLY_IF(Struct, member) \
  .condition_offset = offsetof(Struct, member), .condition_bytes = sizeof((Struct *)0)->member

// On a little-endian machine, the low bytes of a wider integer are the narrower one.
void sbl_store_integer(void *object, const sbl_named_field *field, int64_t value);
int64_t sbl_load_integer(const void *object, size_t offset, size_t bytes);

// Sets each option that the table describes to its default.
void sbl_set_defaults(void *object, const sbl_named_field *options);
