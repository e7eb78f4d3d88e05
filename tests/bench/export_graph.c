// usage: export-graph GENERATOR FILE.sg
// Writes a generated graph for the peers, so that they get the very same one. The layout is
// gapbs's: a byte for "directed", the counts of edges and vertices, 64-bit offsets and 32-bit
// neighbours.
#include "graph/load.h"

#include <stdio.h>

int main(int argc, char **argv) {
  sbl_graph graph = {0};
  if (argc != 3 || !sbl_graph_is_generated(argv[1])) return 2;
  if (sbl_graph_generate(&graph, argv[1], &(sbl_graph_options){.seed = 1}) != SBL_OK) {
    fprintf(stderr, "%s\n", sbl_message());
    return 1;
  }
  FILE *file = fopen(argv[2], "wb");
  if (!file) return 1;
  const uint64_t counts[] = {graph.edges, graph.vertices};
  fputc(0, file);
  fwrite(counts, sizeof counts, 1, file);
  fwrite(graph.offsets, sizeof *graph.offsets, (size_t)graph.vertices + 1, file);
  fwrite(graph.sources, sizeof *graph.sources, graph.edges, file);
  bool failed = ferror(file);
  return fclose(file) != 0 || failed;
}
