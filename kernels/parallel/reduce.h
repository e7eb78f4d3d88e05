#pragma once

#include "core/memory.h"
#include "parallel/reduce_args.h"

// Needs all of `args` but the parts, and a count above 0.
sbl_status sbl_reduce(sbl_fold_args args, sbl_device device, sbl_pool *scratch, sbl_scalar *result);
