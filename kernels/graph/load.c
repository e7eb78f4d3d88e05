#include "graph/load.h"

#include "formats/edge_columns.h"
#include "formats/matrix_market.h"
#include "graph/build.h"

static bool is_matrix_market(const char *path, const sbl_preamble *preamble,
                             sbl_graph_format format) {
  if (format != SBL_GRAPH_ANY_FORMAT) return format == SBL_GRAPH_MATRIX_MARKET;
  return preamble->banner.text.begin || sbl_has_extension(path, ".mtx");
}

static sbl_status check_matrix(const sbl_scanner *scanner, const sbl_mm_header *header,
                               bool weighted) {
  if (header->rows != header->columns)
    return sbl_bad_input(scanner, header->size_line,
                         "a graph needs a square matrix, but this one is %lu by %lu", header->rows,
                         header->columns);
  if (header->rows == 0) return sbl_bad_input(scanner, header->size_line, "there are no vertices");
  if (weighted && header->field == SBL_MM_COMPLEX)
    return sbl_bad_input(scanner, 0, "complex values cannot be weights");
  if (weighted && header->symmetry == SBL_MM_SKEW)
    return sbl_bad_input(scanner, 0,
                         "a skew-symmetric matrix has negative values, which cannot be weights");
  // A count that the file cannot hold is left for the reader to report as what it is.
  if (header->is_dense || header->entries > scanner->stream.size / 4) return SBL_OK;
  return sbl_memory_check(SBL_CPU, sbl_graph_build_bytes(header->rows, header->entries, weighted));
}

static sbl_status read_matrix(sbl_graph *graph, sbl_scanner *scanner, const sbl_preamble *preamble,
                              bool weighted, sbl_coordinates *edges) {
  sbl_mm_header header;
  SBL_TRY(sbl_mm_read_header(scanner, preamble, &header));
  SBL_TRY(check_matrix(scanner, &header, weighted));
  graph->vertices = (uint32_t)header.rows;
  graph->first_id = 1;
  graph->undirected |= header.symmetry != SBL_MM_GENERAL;
  return sbl_mm_read_entries(scanner, &header, weighted ? SBL_MM_AS_WEIGHTS : SBL_MM_POSITIONS_ONLY,
                             edges);
}

static sbl_status read_edges(sbl_graph *graph, sbl_scanner *scanner, const char *path,
                             const sbl_graph_options *options, sbl_coordinates *edges) {
  sbl_preamble preamble;
  SBL_TRY(sbl_scanner_open(scanner, path));
  SBL_TRY(sbl_read_preamble(scanner, sbl_names_edge_columns, &preamble));
  graph->undirected = options->undirected;
  bool is_matrix = is_matrix_market(scanner->stream.name, &preamble, options->format);
  if (is_matrix && options->header != SBL_HEADER_UNKNOWN)
    return sbl_fail(SBL_ARGUMENT, "header is for edge lists, and %s is Matrix Market", path);
  if (is_matrix) return read_matrix(graph, scanner, &preamble, options->weighted, edges);
  graph->undirected |= sbl_declares_undirected(&preamble);
  return sbl_read_edge_list(scanner, &preamble, options->header, options->weighted, edges);
}

static sbl_status build(sbl_graph *graph, sbl_coordinates *edges, bool weighted) {
  if (graph->vertices == 0) SBL_TRY(sbl_graph_number_vertices(graph, edges));
  return sbl_graph_build(graph, edges, weighted);
}

sbl_status sbl_graph_read(sbl_graph *graph, const char *path, const sbl_graph_options *options) {
  sbl_scanner scanner = {0};
  sbl_coordinates edges = {0};
  sbl_status status = read_edges(graph, &scanner, path, options, &edges);
  bool was_read = status == SBL_OK;
  sbl_scanner_close(&scanner);
  if (status == SBL_OK) status = build(graph, &edges, options->weighted);
  sbl_coordinates_free(&edges);
  return sbl_name_the_file(path, status, was_read);
}
