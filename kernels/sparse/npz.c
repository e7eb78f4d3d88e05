#include "sparse/npz.h"

#include "array/npy_file.h"
#include "core/threads.h"
#include "formats/compressed_lines.h"
#include "formats/zip_output.h"
#include "sparse/sparse.h"

#include <string.h>

enum { INDPTR, INDICES, DATA, SHAPE, ROW, COL, ARRAY_COUNT };
static const char *const array_names[] = {"indptr.npy", "indices.npy", "data.npy",
                                          "shape.npy",  "row.npy",     "col.npy"};

typedef struct {
  char format[4];
  sbl_storage arrays[ARRAY_COUNT]; // one that the file lacks has no dimensions
} contents;

// The name is the member's last three characters, of one byte or of four.
static sbl_status read_format(sbl_scanner *scanner, char name[4]) {
  char bytes[1024];
  size_t length = 0;
  SBL_TRY(sbl_stream_read(&scanner->stream, bytes, sizeof bytes, &length));
  for (int left = 3; left && length--;)
    if (bytes[length]) name[--left] = bytes[length];
  if (!strcmp(name, "csr") || !strcmp(name, "csc") || !strcmp(name, "coo")) return SBL_OK;
  return sbl_bad_input(scanner, 0, "its format is '%s'; save a.tocsr() instead",
                       sbl_text_excerpt((sbl_text){name, name + 3}).text);
}

static sbl_status read_members(sbl_matrix_file *file, contents *found) {
  sbl_stream *stream = &file->scanner.stream;
  sbl_pool *pool = file->whole ? file->whole->pool : &file->scanner.pool;
  SBL_TRY(sbl_stream_open_members(stream, stream->path));
  do {
    SBL_TRY(sbl_stream_next_member(stream));
    if (!strcmp(stream->name, "format.npy")) SBL_TRY(read_format(&file->scanner, found->format));
    for (int i = 0; i < ARRAY_COUNT; i++)
      if (!strcmp(stream->name, array_names[i]))
        SBL_TRY(sbl_read_npy(pool, stream, &found->arrays[i]));
  } while (*stream->name);
  return *found->format ? SBL_OK : sbl_bad_input(&file->scanner, 0, "it has no member format.npy");
}

static sbl_status take_vector(sbl_scanner *scanner, const contents *found, int member,
                              sbl_storage *vector) {
  *vector = found->arrays[member];
  if (!vector->dimensions)
    return sbl_bad_input(scanner, 0, "it has no member %s", array_names[member]);
  if (vector->dimensions == 1 && (member == DATA || sbl_is_integer(vector->dtype))) return SBL_OK;
  return sbl_bad_input(scanner, 0, "%s is not a vector%s", array_names[member],
                       member == DATA ? "" : " of integers");
}

static uint64_t index_at(const sbl_storage *array, uint64_t place) {
  return (uint64_t)sbl_element(array->values, array->dtype, place).integer;
}

static sbl_status read_number(void *sections, sbl_section section, uint64_t place,
                              sbl_word *number) {
  const sbl_storage *array = (const sbl_storage *)sections + section;
  sbl_scalar value = sbl_element(array->values, array->dtype, place);
  if (section != SBL_VALUES)
    number->index = (uint64_t)value.integer;
  else
    number->value = sbl_is_integer(array->dtype) ? (double)value.integer : value.real;
  return SBL_OK;
}

// The first two arrays are the rows and the columns.
static sbl_status read_coordinates(sbl_matrix_file *file, sbl_storage *arrays) {
  sbl_begin_entries(file, true);
  for (uint64_t e = 0; e < arrays[SBL_VALUES].entries; e++) {
    uint64_t row = index_at(&arrays[0], e);
    uint64_t column = index_at(&arrays[1], e);
    sbl_word number;
    if (row >= file->rows || column >= file->columns)
      return sbl_bad_input(&file->scanner, 0, "entry %lu is outside the shape", e + 1);
    SBL_TRY(read_number(arrays, SBL_VALUES, e, &number));
    SBL_TRY(sbl_add_entry(file, row, column, number.value));
  }
  return SBL_OK;
}

// An index may fail to rise only where a row starts. Counting both spares a branch for each row.
static bool has_sorted_rows(const sbl_storage *a) {
  const uint64_t *offsets = a->offsets;
  const uint32_t *indices = a->indices;
  const uint32_t columns = (uint32_t)a->columns;
  uint64_t faults = offsets[0] != 0 || offsets[a->rows] != a->entries;
  uint64_t falls = 0;
  if (a->entries) faults += indices[0] >= columns;
#pragma omp parallel reduction(+ : faults, falls) num_threads(sbl_team_for(a->entries))
  {
#pragma omp for simd schedule(static) nowait
    for (uint64_t e = 1; e < a->entries; e++) {
      faults += indices[e] >= columns;
      falls += indices[e] <= indices[e - 1];
    }
#pragma omp for schedule(static) nowait
    for (uint64_t row = 0; row < a->rows; row++) {
      uint64_t first = offsets[row];
      faults += first > offsets[row + 1];
      if (first > 0 && first < a->entries)
        falls -= (first < offsets[row + 1]) & (indices[first] <= indices[first - 1]);
    }
  }
  return !faults && !falls;
}

// Any fault is left for the reading of entries to name.
static sbl_status offer_whole(const sbl_matrix_file *file, const sbl_storage *arrays) {
  sbl_storage offsets;
  sbl_storage csr = arrays[SBL_VALUES];
  if (sbl_is_integer(csr.dtype) || arrays[SBL_INDICES].dtype != SBL_I32) return SBL_OK;
  SBL_TRY(sbl_storage_astype(file->whole->pool, arrays[SBL_OFFSETS], SBL_I64, &offsets));
  csr.stype = SBL_CSR;
  csr.dimensions = 2;
  csr.rows = csr.lines = file->rows;
  csr.columns = file->columns;
  csr.wide = true;
  csr.offsets = offsets.values;
  csr.indices = arrays[SBL_INDICES].values;
  if (has_sorted_rows(&csr)) file->whole->csr = csr;
  return SBL_OK;
}

sbl_status sbl_read_npz(sbl_matrix_file *file) {
  static const int members[2][3] = {{INDPTR, INDICES, DATA}, {ROW, COL, DATA}};
  sbl_scanner *scanner = &file->scanner;
  contents found = {0};
  SBL_TRY(read_members(file, &found));
  bool is_coo = !strcmp(found.format, "coo");
  bool by_columns = !strcmp(found.format, "csc");
  sbl_storage shape;
  sbl_storage arrays[3];
  SBL_TRY(take_vector(scanner, &found, SHAPE, &shape));
  if (shape.entries != 2) return sbl_bad_input(scanner, 0, "it does not have two dimensions");
  SBL_TRY(sbl_declare_sizes(file, index_at(&shape, 0), index_at(&shape, 1), 0, 0));
  for (int i = 0; i < 3; i++)
    SBL_TRY(take_vector(scanner, &found, members[is_coo][i], &arrays[i]));
  uint64_t entries = arrays[SBL_VALUES].entries;
  if (arrays[1].entries != entries ||
      arrays[0].entries != (is_coo ? entries : index_at(&shape, by_columns) + 1))
    return sbl_bad_input(scanner, 0, "the lengths of its arrays do not fit each other");
  if (is_coo) return read_coordinates(file, arrays);
  if (file->whole && !by_columns) SBL_TRY(offer_whole(file, arrays));
  if (file->whole && file->whole->csr.offsets) return SBL_OK;
  return sbl_read_compressed_lines(
      file, (sbl_compressed_lines){entries, 0, by_columns, true, false, read_number, arrays});
}

sbl_status sbl_write_npz(sbl_pool *pool, sbl_storage a, const char *path) {
  if (a.stype == SBL_DENSE)
    return sbl_fail(SBL_ARGUMENT, "a .npz file holds a sparse array: save a dense one as .npy");
  SBL_TRY(sbl_tostype(pool, a, SBL_CSR, &a));
  SBL_TRY(sbl_storage_on(pool, a, SBL_CPU, &a));
  const sbl_storage arrays[] = {
      sbl_dense_view(sbl_vector_shape(a.rows + 1), a.wide ? SBL_I64 : SBL_I32, SBL_CPU, a.offsets),
      sbl_dense_view(sbl_vector_shape(a.entries), SBL_I32, SBL_CPU, a.indices),
      sbl_dense_view(sbl_vector_shape(a.entries), a.dtype, SBL_CPU, a.values),
      sbl_dense_view(sbl_vector_shape(2), SBL_I64, SBL_CPU, (uint64_t[]){a.rows, a.columns})};
  sbl_npy_start starts[5] = {[4] = sbl_npy_start_of("|S3", "")};
  sbl_zip_member members[5] = {[4] = {"format.npy", {&starts[4], "csr"}, {sizeof *starts, 3}}};
  for (int i = 0; i < 4; i++) {
    starts[i] = sbl_npy_start_for(&arrays[i]);
    members[i] = (sbl_zip_member){array_names[i],
                                  {&starts[i], arrays[i].values},
                                  {sizeof *starts, sbl_values_bytes(&arrays[i])}};
  }
  return sbl_write_zip(path, members, 5);
}
