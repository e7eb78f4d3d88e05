#include "heap/references.h"

#include "heap/references_steps.h"

SBL_REFERENCE_PASSES

enum { ARRAY_CHUNK = 1 << 14, WORD_CHUNK = 256 };

static sbl_status rewrite_all(sbl_heap_runner *run, sbl_rewrite_args *args, unsigned targets,
                              const sbl_holders *holders) {
  for (unsigned c = 0; c < run->view.class_count; c++) {
    const sbl_class_type *type = &run->heap->classes[c];
    for (unsigned f = 0; f < SBL_MAX_CLASS_FIELDS && !type->is_abstract; f++) {
      if (!(type->fields[f].targets & targets)) continue;
      args->class_id = c;
      args->field = f;
      args->length = type->fields[f].bytes / sizeof(sbl_ref);
      SBL_TRY(sbl_for_each(run, &heap_rewrite_pass, &args->pass,
                           sbl_word_items(run, run->view.words), WORD_CHUNK));
    }
  }
  for (size_t k = 0; k < holders->array_count; k++) {
    args->array = holders->arrays[k].values;
    SBL_TRY(
        sbl_for_each(run, &heap_rewrite_pass, &args->pass, holders->arrays[k].count, ARRAY_CHUNK));
  }
  return SBL_OK;
}

sbl_status sbl_forward_references(sbl_heap_runner *run, unsigned class_id,
                                  const sbl_holders *holders) {
  sbl_rewrite_args args = {.moving = (int)class_id};
  return rewrite_all(run, &args, 1U << class_id, holders);
}

sbl_status sbl_heap_reap(sbl_heap *heap, const sbl_holders *holders) {
  sbl_heap_runner run = sbl_runner_on(heap);
  run.is_clean_up = true;
  sbl_rewrite_args args = {.moving = -1};
  for (unsigned c = 0; c < run.view.class_count; c++)
    for (unsigned f = 0; f < SBL_MAX_CLASS_FIELDS && heap->classes[c].fields[f].name; f++)
      args.marks[c] = f;
  SBL_TRY(rewrite_all(&run, &args, ~0U, holders));
  for (unsigned c = 0; c < run.view.class_count; c++) {
    SBL_TRY(sbl_list_class(&run, c));
    SBL_TRY(sbl_do_listed(&run, &heap_reap_pass, &args.pass, c, WORD_CHUNK));
  }
  return sbl_synchronize();
}
