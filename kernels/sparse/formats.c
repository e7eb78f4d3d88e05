#include "sparse/formats.h"

#include "core/integers.h"
#include "formats/readers.h"
#include "sparse/npz.h"

#include <string.h>

typedef struct {
  const char *title;
  bool (*has_signature)(sbl_text start);
  sbl_status (*read)(sbl_matrix_file *file);
  const char *extensions[5];
  bool is_binary;
} format;

static sbl_status read_libsvm(sbl_matrix_file *file) {
  sbl_libsvm_options options = file->options.libsvm;
  SBL_TRY(sbl_read_libsvm(&file->scanner, &options, &file->entries, &file->labels));
  if (!file->entries.count && file->options.format == SBL_ANY_FORMAT)
    return sbl_bad_input(&file->scanner, 0,
                         "this is one column of numbers, with no Matrix Market banner and no "
                         "index:value; format = \"libsvm\" reads them as the labels of empty rows");
  for (size_t b = 0; b < file->entries.block_count; b++)
    for (size_t i = 0; i < file->entries.blocks[b].count && file->options.use == SBL_AS_WEIGHTS;
         i++)
      SBL_TRY(sbl_check_weight(file, file->entries.blocks[b].values[0][i]));
  return sbl_declare_sizes(file, file->labels.count, options.columns, 0, 0);
}

// Signatures are tried in this order, so the weakest come last.
// clang-format off
#define FORMATS(X)                                                                                           \
  X(mtx,    "Matrix Market",     sbl_is_matrix_market,  sbl_read_matrix_market,  {".mtx"})                   \
  X(edges,  "an edge list",      NULL,                  sbl_read_edge_list,      {".el", ".wel", ".edges", ".edgelist"}) \
  X(hb,     "Harwell-Boeing",    sbl_is_harwell_boeing, sbl_read_harwell_boeing, {".rb", ".hb", ".rua", ".rsa"}) \
  X(pajek,  "Pajek",             sbl_is_pajek,          sbl_read_pajek,          {NULL})                     \
  X(dimacs, "DIMACS",            sbl_is_dimacs,         sbl_read_dimacs,         {NULL})                     \
  X(ligra,  "Ligra's form",      sbl_is_ligra,          sbl_read_ligra,          {NULL})                     \
  X(smtx,   "DLMC's .smtx",      sbl_is_smtx,           sbl_read_smtx,           {".smtx"})                  \
  X(metis,  "METIS",             sbl_is_metis,          sbl_read_metis,          {".graph", ".metis"})       \
  X(libsvm, "LibSVM",            sbl_is_libsvm,         read_libsvm,             {NULL})                     \
  X(sg,     "gapbs's .sg",       NULL,                  sbl_read_gapbs,          {".sg", ".wsg"}, true)      \
  X(npz,    "scipy's .npz",      NULL,                  sbl_read_npz,            {".npz"}, true)
// clang-format on

#define NAME(name, ...) #name,
#define ROW(name, ...) {__VA_ARGS__},
#define PLACE(name, ...) FORMAT_##name,
const char *const sbl_format_names[] = {"auto", FORMATS(NAME) NULL};
static const format formats[] = {{0}, FORMATS(ROW)};
enum { FORMAT_auto, FORMATS(PLACE) FORMAT_COUNT };

static int format_named(const char *name) {
  for (int f = 0; f < FORMAT_COUNT; f++)
    for (const char *const *extension = formats[f].extensions; *extension; extension++)
      if (sbl_has_extension(name, *extension)) return f;
  return FORMAT_auto;
}

static const char *edge_list_option(const sbl_reading_options *options) {
  return options->header != SBL_HEADER_UNKNOWN            ? "header"
         : options->weight_name || options->weight_column ? "weight"
         : options->has_names                             ? "names"
         : options->is_partial                            ? "partial"
                                                          : NULL;
}

static int recognise(const sbl_matrix_file *file) {
  int named = format_named(file->scanner.stream.name);
  if (!named && edge_list_option(&file->options)) named = FORMAT_edges;
  for (int f = 0; f < FORMAT_COUNT; f++) {
    // These signatures are only likenesses: an edge list may have times with colons, say.
    if ((named && f >= FORMAT_smtx) || (f == FORMAT_libsvm && file->options.is_graph)) continue;
    if (formats[f].has_signature && formats[f].has_signature(file->scanner.unread)) return f;
  }
  return named ? named : file->options.is_graph ? FORMAT_edges : FORMAT_mtx;
}

static sbl_status check_options(const sbl_reading_options *options, int chosen, const char *path) {
  const char *option = edge_list_option(options);
  if (option && chosen != FORMAT_edges)
    return sbl_fail(SBL_ARGUMENT, "%s is for edge lists, and %s is %s", option, path,
                    formats[chosen].title);
  if ((options->libsvm.columns || options->libsvm.base >= 0) && chosen != FORMAT_libsvm)
    return sbl_fail(SBL_ARGUMENT, "columns and base are for LibSVM files, and %s is not one", path);
  return SBL_OK;
}

static sbl_status read_as_recognised(sbl_matrix_file *file, const char *path) {
  sbl_stream *stream = &file->scanner.stream;
  int chosen = file->options.format;
  if (!chosen && (format_named(path) == FORMAT_npz || strcasestr(basename(path), ".npz.gz")))
    chosen = FORMAT_npz;
  if (chosen != FORMAT_npz && !stream->top) SBL_TRY(sbl_stream_open(stream, path));
  stream->path = path;
  if (!chosen && formats[format_named(stream->name)].is_binary) chosen = format_named(stream->name);
  if (!formats[chosen].is_binary) SBL_TRY(sbl_scanner_open(&file->scanner, path));
  if (!chosen) chosen = recognise(file);
  SBL_TRY(check_options(&file->options, chosen, path));
  file->first_id = 1;
  sbl_status status = formats[chosen].read(file);
  if (status == SBL_OK) return sbl_check_one_triangle(file);
  if (status != SBL_INPUT || chosen <= FORMAT_edges || chosen == FORMAT_libsvm) return status;
  bool is_by_name_alone = chosen == FORMAT_metis && !file->options.format;
  return sbl_fail(status, "%s (it was read as %s%s)", sbl_message(), formats[chosen].title,
                  is_by_name_alone ? "; if it is an edge list, pass format = \"edges\"" : "");
}

sbl_status sbl_read_matrix_file(sbl_matrix_file *file, const char *path) {
  sbl_status status = read_as_recognised(file, path);
  sbl_scanner_close(&file->scanner);
  return status;
}
