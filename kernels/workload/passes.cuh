// Every pass over a heap, as a kernel.
#pragma once

#include "cuda/kernel.cuh"

#include "heap/upkeep_steps.h"
#include "workload/churn_steps.h"
#include "workload/nbody_attract.cuh"
#include "workload/scalability_steps.h"
#include "workload/wator_steps.h"

SBL_UPKEEP_PASSES
SBL_CHURN_PASSES
SBL_NBODY_PASSES
SBL_SCALABILITY_PASSES
SBL_WATOR_PASSES
