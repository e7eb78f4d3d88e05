#include "tensor/files.h"

#include "core/integers.h"
#include "formats/number.h"
#include "formats/output.h"

#include <string.h>

static sbl_status read_entries(sbl_scanner *scanner, const char *path, sbl_tensor_format format,
                               const sbl_tensor_text_options *options, sbl_tensor_shape *shape,
                               sbl_coordinates *list) {
  SBL_TRY(sbl_stream_open(&scanner->stream, path));
  if (sbl_is_binary_tensor(format, scanner->stream.name)) {
    if (options->base_count || options->header != SBL_HEADER_UNKNOWN)
      return sbl_fail(SBL_ARGUMENT, "base and header are for text files");
    return sbl_read_tensor_binary(&scanner->stream, shape, list);
  }
  SBL_TRY(sbl_scanner_open(scanner, path));
  return sbl_read_tensor_text(scanner, options, shape, list);
}

sbl_status sbl_tensor_read(sbl_tensor *tensor, const char *path, sbl_tensor_format format,
                           const sbl_tensor_text_options *options) {
  sbl_scanner scanner = {0};
  sbl_tensor_shape shape = {0};
  sbl_coordinates list = {0};
  sbl_status status = read_entries(&scanner, path, format, options, &shape, &list);
  bool was_read = status == SBL_OK;
  sbl_scanner_close(&scanner);
  tensor->blco.order = shape.order;
  memcpy(tensor->dims, shape.dims, sizeof shape.dims);
  memcpy(tensor->bases, shape.bases, sizeof shape.bases);
  if (was_read) status = sbl_tensor_build(tensor, &list);
  sbl_coordinates_free(&list);
  return sbl_name_the_file(path, status, was_read);
}

static char *print_entries(const void *context, uint64_t first, uint64_t end, char *to) {
  const sbl_tensor *tensor = context;
  const sbl_blco *x = &tensor->blco;
  const sbl_blco_block *block = sbl_blco_block_of(x, first);
  for (uint64_t e = first; e < end; e++) {
    block += e == sbl_blco_block_end(x, block);
    for (int mode = 0; mode < x->order; mode++) {
      to = sbl_print_integer(to, sbl_blco_index(x, block, x->keys[e], mode) + 1);
      *to++ = ' ';
    }
    double value = sbl_element_real(x->values, tensor->dtype, e);
    to = tensor->dtype == SBL_F32 ? sbl_print_float(to, (float)value) : sbl_print_double(to, value);
    *to++ = '\n';
  }
  return to;
}

static bool reaches_its_dims(const sbl_tensor *tensor) {
  const sbl_blco *x = &tensor->blco;
  unsigned reached = 0;
  for (uint64_t b = 0; b < x->block_count; b++)
    for (uint64_t e = x->blocks[b].first, end = sbl_blco_block_end(x, &x->blocks[b]); e < end; e++)
      for (int mode = 0; mode < x->order; mode++)
        reached |=
            (unsigned)(sbl_blco_index(x, &x->blocks[b], x->keys[e], mode) + 1 == tensor->dims[mode])
            << mode;
  return reached + 1 == 1U << x->order;
}

static sbl_status write_text(const sbl_tensor *tensor, sbl_output *output) {
  int order = tensor->blco.order;
  if (!reaches_its_dims(tensor)) {
    SBL_TRY(sbl_output_print(output, "%d\n", order));
    for (int mode = 0; mode < order; mode++)
      SBL_TRY(sbl_output_print(output, "%lu%c", tensor->dims[mode], mode + 1 < order ? ' ' : '\n'));
  }
  return sbl_output_items(output, tensor->blco.count, (size_t)(order + 2) * SBL_NUMBER_BYTES,
                          print_entries, tensor);
}

typedef struct {
  const sbl_tensor *tensor;
  int mode; // the order, for the values
} column;

static char *copy_column(const void *context, uint64_t first, uint64_t end, char *to) {
  const column *of = context;
  if (of->mode < of->tensor->blco.order)
    sbl_tensor_indices(of->tensor, of->mode, first, end, 0, (uint64_t *)to);
  else
    for (uint64_t e = first; e < end; e++)
      ((double *)to)[e - first] = sbl_element_real(of->tensor->blco.values, of->tensor->dtype, e);
  return to + 8 * (end - first);
}

static sbl_status write_binary(const sbl_tensor *tensor, sbl_output *output) {
  uint64_t order = (uint64_t)tensor->blco.order;
  SBL_TRY(sbl_output_write(output, &order, sizeof order));
  SBL_TRY(sbl_output_write(output, tensor->dims, order * sizeof *tensor->dims));
  SBL_TRY(sbl_output_write(output, &tensor->blco.count, sizeof tensor->blco.count));
  for (column next = {tensor, 0}; next.mode <= tensor->blco.order; next.mode++)
    SBL_TRY(sbl_output_items(output, tensor->blco.count, 8, copy_column, &next));
  return SBL_OK;
}

sbl_status sbl_tensor_write(const sbl_tensor *tensor, const char *path, bool is_binary) {
  sbl_output output;
  SBL_TRY(sbl_output_open(&output, path));
  return sbl_output_close(&output, (is_binary ? write_binary : write_text)(tensor, &output));
}
