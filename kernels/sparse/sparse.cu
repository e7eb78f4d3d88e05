#include "sparse/merge_steps.h"
#include "sparse/select_steps.h"
#include "sparse/transpose_steps.h"
