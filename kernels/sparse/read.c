// Matrix Market and LibSVM files as csr.
#include "array/npy_file.h"
#include "formats/matrix_market.h"
#include "sparse/assemble.h"
#include "sparse/files.h"
#include "sparse/sparse.h"

#include <string.h>

typedef struct {
  sbl_scanner scanner;
  sbl_coordinates entries, labels;
  sbl_assembly plan;
} reading;

static sbl_status read_matrix_market(reading *job, const sbl_preamble *preamble) {
  sbl_scanner *scanner = &job->scanner;
  sbl_mm_header header;
  SBL_TRY(sbl_mm_read_header(scanner, preamble, &header));
  if (header.field == SBL_MM_COMPLEX)
    return sbl_bad_input(scanner, preamble->banner.number,
                         "the matrix is complex, and arrays hold real numbers only");
  job->plan.rows = (uint32_t)header.rows;
  job->plan.columns = (uint32_t)header.columns;
  job->plan.mirroring = header.symmetry == SBL_MM_GENERAL ? SBL_UNMIRRORED
                        : header.symmetry == SBL_MM_SKEW  ? SBL_MIRRORED_NEGATED
                                                          : SBL_MIRRORED;
  // A count that the file cannot hold is left for the reader to report as what it is.
  if (!header.is_dense && header.entries <= scanner->stream.size / 4)
    SBL_TRY(sbl_memory_check(SBL_CPU, header.entries * 22));
  return sbl_mm_read_entries(scanner, &header, SBL_MM_AS_VALUES, &job->entries);
}

static sbl_status read_libsvm(reading *job, sbl_libsvm_options options) {
  SBL_TRY(sbl_read_libsvm(&job->scanner, &options, &job->entries, &job->labels));
  job->plan.rows = (uint32_t)job->labels.count;
  job->plan.columns = (uint32_t)options.columns;
  return SBL_OK;
}

static sbl_status read_entries(reading *job, const char *path, sbl_matrix_options options) {
  sbl_scanner *scanner = &job->scanner;
  sbl_preamble preamble;
  sbl_text line;
  SBL_TRY(sbl_scanner_open(scanner, path));
  SBL_TRY(sbl_read_comments(scanner, &preamble));
  SBL_TRY(sbl_scanner_peek_content(scanner, &line));
  if (options.format == SBL_ANY_MATRIX_FORMAT && !preamble.banner.text.begin &&
      !sbl_has_extension(scanner->stream.name, ".mtx") && line.begin &&
      sbl_looks_like_libsvm(line)) {
    SBL_TRY(read_libsvm(job, options.libsvm));
    if (job->entries.count) return SBL_OK;
    return sbl_bad_input(scanner, 0,
                         "this is one column of numbers, with no Matrix Market banner and no "
                         "index:value; format = \"libsvm\" reads them as the labels of empty rows");
  }
  if (options.format == SBL_LIBSVM) return read_libsvm(job, options.libsvm);
  if (options.libsvm.columns || options.libsvm.base >= 0)
    return sbl_fail(SBL_ARGUMENT, "columns and base are for LibSVM files, and %s is not one", path);
  return read_matrix_market(job, &preamble);
}

static sbl_status join_labels(sbl_pool *pool, const sbl_coordinates *list, sbl_dtype dtype,
                              sbl_storage *labels) {
  SBL_TRY(sbl_dense_new(pool, sbl_vector_shape(list->count), SBL_F64, SBL_CPU, labels));
  double *next = labels->values;
  for (size_t b = 0; b < list->block_count; next += list->blocks[b++].count)
    memcpy(next, list->blocks[b].values[0], list->blocks[b].count * sizeof *next);
  return sbl_storage_astype(pool, *labels, dtype, labels);
}

static sbl_status build(sbl_pool *pool, reading *job, sbl_dtype dtype, sbl_storage *csr,
                        sbl_storage *labels) {
  SBL_TRY(sbl_assemble(pool, job->plan, &job->entries, csr));
  SBL_TRY(sbl_finish_csr(pool, dtype, csr));
  return job->labels.count ? join_labels(pool, &job->labels, dtype, labels) : SBL_OK;
}

// It closes the stream, if that is open.
static sbl_status read_matrix(sbl_pool *pool, sbl_stream stream, sbl_matrix_options options,
                              sbl_storage *csr, sbl_storage *labels) {
  const char *path = stream.path;
  reading job = {.scanner.stream = stream, .plan.with_values = true};
  *labels = (sbl_storage){0};
  sbl_status status = read_entries(&job, path, options);
  bool was_read = status == SBL_OK;
  sbl_scanner_close(&job.scanner);
  if (status == SBL_OK) status = build(pool, &job, options.dtype, csr, labels);
  sbl_coordinates_free(&job.entries);
  sbl_coordinates_free(&job.labels);
  return sbl_name_the_file(path, status, was_read);
}

sbl_status sbl_read_matrix(sbl_pool *pool, const char *path, sbl_matrix_options options,
                           sbl_storage *csr, sbl_storage *labels) {
  SBL_TRY(sbl_check_sparse_form((sbl_shape){2, 0, 0}, options.dtype));
  return read_matrix(pool, (sbl_stream){.path = path}, options, csr, labels);
}

sbl_status sbl_read_array(sbl_pool *pool, const char *path, sbl_storage *result) {
  sbl_stream stream;
  sbl_status status = sbl_stream_open(&stream, path);
  if (status == SBL_OK &&
      (sbl_has_extension(stream.name, ".mtx") || sbl_stream_starts(&stream, "%")))
    return read_matrix(pool, stream, (sbl_matrix_options){SBL_MATRIX_MARKET, SBL_F64, {.base = -1}},
                       result, &(sbl_storage){0});
  if (status == SBL_OK) status = sbl_read_npy(pool, &stream, result);
  sbl_stream_close(&stream);
  return sbl_name_the_file(path, status, false);
}
