// The steps of connected components, on a forest in which no parent is above its child. So a root
// is the least vertex of its tree, and a stale parent is still an ancestor.
#pragma once

#include "graph/traversal_args.h"
#include "parallel/atomics.h"
#include "parallel/step.h"

enum { SBL_COMPONENT_SAMPLES = 64 };

typedef struct {
  sbl_u64 roots, changes;
  sbl_u32 giant; // the root of what seems to be the largest tree
  int dominates; // it has most of the edges
  int is_whole;  // it has every edge that was sampled
} sbl_components_tally;

typedef struct {
  sbl_work work;
  sbl_edges in;
  sbl_u32 vertices;
  sbl_u32 *parents;
  const sbl_u32 *out_degrees; // these two are NULL unless Afforest has a directed graph
  sbl_i32 *unseen;            // out-edges that no vertex outside the giant has; -1 within it
  sbl_components_tally *tally;
  sbl_vertex_ids names;
  sbl_i64 *labels;
} sbl_components_args;

// clang-format off
#ifdef SBL_DEVICE_CODE
SBL_HOT_CODE sbl_u32 sbl_parent(const sbl_u32 *parents, sbl_u64 v) { return __ldcg(parents + v); }
SBL_HOT_CODE void sbl_set_parent(sbl_u32 *parents, sbl_u64 v, sbl_u32 to) { parents[v] = to; }
SBL_HOT_CODE sbl_u32 sbl_hook(sbl_u32 *parents, sbl_u32 root, sbl_u32 to) { return atomicCAS(parents + root, root, to); }
SBL_HOT_CODE void sbl_count_down(sbl_i32 *count) { atomicSub(count, 1); }
#else
SBL_HOT_CODE sbl_u32 sbl_parent(const sbl_u32 *parents, sbl_u64 v) { return __atomic_load_n(parents + v, __ATOMIC_RELAXED); }
SBL_HOT_CODE void sbl_set_parent(sbl_u32 *parents, sbl_u64 v, sbl_u32 to) { __atomic_store_n(parents + v, to, __ATOMIC_RELAXED); }
SBL_HOT_CODE sbl_u32 sbl_hook(sbl_u32 *parents, sbl_u32 root, sbl_u32 to) { return __sync_val_compare_and_swap(parents + root, root, to); }
SBL_HOT_CODE void sbl_count_down(sbl_i32 *count) { __atomic_fetch_sub(count, 1, __ATOMIC_RELAXED); }
#endif
// clang-format on

// It halves the path on the way.
SBL_HOT_CODE sbl_u32 sbl_find_root(sbl_u32 *parents, sbl_u32 v) {
  for (;;) {
    sbl_u32 parent = sbl_parent(parents, v);
    sbl_u32 above = sbl_parent(parents, parent);
    if (above == parent) return parent;
    sbl_set_parent(parents, v, above);
    v = above;
  }
}

// Of two threads that hook one root, only one succeeds, and neither knows which. That will do for a
// sample, since the steps after it see every edge that is not within the giant.
SBL_HOT_CODE sbl_u32 sbl_try_to_unite(sbl_u32 *parents, sbl_u32 a, sbl_u32 b) {
  a = sbl_find_root(parents, a);
  b = sbl_find_root(parents, b);
  if (a != b) sbl_set_parent(parents, a > b ? a : b, a > b ? b : a);
  return a > b ? b : a;
}

// Gives the root that they share.
SBL_HOT_CODE sbl_u32 sbl_unite(sbl_u32 *parents, sbl_u32 a, sbl_u32 b) {
  for (;;) {
    a = sbl_find_root(parents, a);
    b = sbl_find_root(parents, b);
    if (a == b) return a;
    sbl_u32 high = a > b ? a : b;
    b = a > b ? b : a;
    a = sbl_hook(parents, high, b);
    if (a == high) return b;
  }
}

// The vertex whose in-edges include this one.
SBL_HOT_CODE sbl_u32 sbl_edge_target(const sbl_components_args *args, sbl_u64 edge) {
  sbl_u32 v = 0;
  for (sbl_u32 span = args->vertices; span > 1; span -= span / 2)
    if (args->in.offsets[v + span / 2] <= edge) v += span / 2;
  return v;
}

// Each vertex hooks itself to its least in-neighbour, which needs no atomics (Jaiganesh and
// Burtscher, 2018).
SBL_STEP(components, components_start, sbl_components_args) {
  for (sbl_u64 v = piece.first; v < piece.end; v++) {
    sbl_u64 e = args->in.offsets[v];
    sbl_u32 least = e < args->in.offsets[v + 1] ? args->in.neighbours[e] : (sbl_u32)v;
    args->parents[v] = least < v ? least : (sbl_u32)v;
  }
}

// A search waits for each parent in turn, so the CPU asks early for those of later vertices' edges.
SBL_HOT_CODE void sbl_fetch_ahead(const sbl_components_args *args, sbl_u64 v, sbl_u64 end) {
#ifdef SBL_DEVICE_CODE
  (void)args, (void)v, (void)end;
#else
  const sbl_u64 *offsets = args->in.offsets + v;
  if (v + 48 >= end || offsets[0] == 0) return;
  __builtin_prefetch(args->in.neighbours + offsets[48]);
  __builtin_prefetch(args->parents + args->in.neighbours[offsets[24] - 1]);
  __builtin_prefetch(args->parents +
                     sbl_parent(args->parents, args->in.neighbours[offsets[8] - 1]));
#endif
}

// Afforest's sample: each vertex's last in-neighbour and, in a directed graph, its first if it is
// then still a root. It is skipped where the first step has made one tree, as on a grid.
SBL_STEP(components, components_link_ends, sbl_components_args) {
  if (args->tally->is_whole) return;
  for (sbl_u64 v = piece.first; v < piece.end; v++) {
    sbl_fetch_ahead(args, v, piece.end);
    sbl_u64 first = args->in.offsets[v];
    sbl_u64 end = args->in.offsets[v + 1];
    if (first == end) continue;
    sbl_u32 root = sbl_try_to_unite(args->parents, (sbl_u32)v, args->in.neighbours[end - 1]);
    if (args->out_degrees && root == v)
      sbl_try_to_unite(args->parents, root, args->in.neighbours[first]);
  }
}

// Another thread's halving may leave a vertex short of its root, which costs only time.
SBL_STEP(components, components_compress, sbl_components_args) {
  if (args->tally->is_whole) return;
  for (sbl_u64 v = piece.first; v < piece.end; v++)
    sbl_set_parent(args->parents, v, sbl_find_root(args->parents, sbl_parent(args->parents, v)));
}

// One thread finds the majority among the roots of a sample, if there is one (Boyer and Moore,
// 1991). It samples the sources of edges, since the aim is to skip edges.
SBL_STEP(components, components_find_giant, sbl_components_args) {
  sbl_u64 edges = args->in.offsets[args->vertices];
  sbl_u32 leader = 0;
  int lead = 0;
  for (sbl_u64 nth = piece.first; edges && nth < SBL_COMPONENT_SAMPLES; nth++) {
    sbl_u32 root = args->parents[args->in.neighbours[sbl_mix(nth + 1) % edges]];
    if (lead == 0) leader = root;
    lead += root == leader ? 1 : -1;
  }
  args->tally->giant = leader;
  args->tally->is_whole = lead == SBL_COMPONENT_SAMPLES;
  args->tally->dominates = lead > SBL_COMPONENT_SAMPLES / 4;
}

// In an undirected graph, an edge that leaves the giant is also seen from its other end.
SBL_STEP(components, components_link_rest, sbl_components_args) {
  const sbl_u32 giant = args->tally->giant;
  for (sbl_u64 v = piece.first; v < piece.end; v++) {
    sbl_u32 root = sbl_parent(args->parents, v);
    if (root == giant) continue;
    for (sbl_u64 e = args->in.offsets[v], end = args->in.offsets[v + 1]; e < end; e++)
      if (sbl_parent(args->parents, args->in.neighbours[e]) != root)
        root = sbl_unite(args->parents, root, args->in.neighbours[e]);
  }
}

// A directed graph has an edge into the giant only at the giant's end. But a vertex has such an
// edge just when the others do not account for all its out-edges. These three steps count them.
SBL_STEP(components, components_mark_giant, sbl_components_args) {
  const sbl_components_tally tally = *args->tally;
  for (sbl_u64 v = piece.first; tally.dominates && v < piece.end; v++)
    args->unseen[v] = (sbl_i32)args->out_degrees[v] | -(args->parents[v] == tally.giant);
}

SBL_STEP(components, components_link_outside, sbl_components_args) {
  const sbl_components_tally tally = *args->tally;
  const sbl_u32 *unseen = (const sbl_u32 *)args->unseen;
  for (sbl_u64 v = piece.first; tally.dominates && v < piece.end; v++) {
    if ((sbl_i32)sbl_parent(unseen, v) < 0) continue;
    for (sbl_u64 e = args->in.offsets[v], end = args->in.offsets[v + 1]; e < end; e++) {
      sbl_u32 u = args->in.neighbours[e];
      if ((sbl_i32)sbl_parent(unseen, u) >= 0) sbl_count_down(args->unseen + u);
      sbl_unite(args->parents, (sbl_u32)v, u);
    }
  }
}

SBL_STEP(components, components_link_unseen, sbl_components_args) {
  const sbl_components_tally tally = *args->tally;
  for (sbl_u64 v = piece.first; tally.dominates && v < piece.end; v++)
    if (args->unseen[v] > 0) sbl_unite(args->parents, (sbl_u32)v, tally.giant);
}

// The items of these two are edges, so that a hub is shared out. The first is for a directed graph
// with no giant to skip.
SBL_STEP(components, components_link_edges, sbl_components_args) {
  if (args->tally->dominates) return;
  sbl_u64 e = piece.first;
  for (sbl_u32 v = sbl_edge_target(args, e); e < piece.end; v++) {
    sbl_u64 end = args->in.offsets[v + 1] < piece.end ? args->in.offsets[v + 1] : piece.end;
    for (sbl_u32 root = sbl_parent(args->parents, v); e < end; e++)
      if (sbl_parent(args->parents, args->in.neighbours[e]) != root)
        root = sbl_unite(args->parents, root, args->in.neighbours[e]);
  }
}

SBL_STEP(components, components_hook, sbl_components_args) {
  sbl_u64 changes = 0;
  sbl_u32 v = sbl_edge_target(args, piece.first);
  for (sbl_u64 e = piece.first; e < piece.end; e++) {
    while (args->in.offsets[v + 1] <= e)
      v++;
    sbl_u32 a = sbl_parent(args->parents, v);
    sbl_u32 b = sbl_parent(args->parents, args->in.neighbours[e]);
    if (a == b) continue;
    sbl_hook(args->parents, a > b ? a : b, a > b ? b : a);
    changes = 1;
  }
  if (changes) sbl_store_relaxed(&args->tally->changes, changes);
}

SBL_STEP(components, components_label, sbl_components_args) {
  sbl_u64 roots = 0;
  for (sbl_u64 v = piece.first; v < piece.end; v++) {
    sbl_u32 root = sbl_find_root(args->parents, sbl_parent(args->parents, v));
    args->labels[v] = sbl_id_of(args->names, root);
    roots += root == v;
  }
  if (roots) sbl_fetch_add(&args->tally->roots, roots);
}
