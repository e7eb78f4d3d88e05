// Every pass over a heap, as a kernel.
#pragma once

#include "cuda/kernel.cuh"

#include "heap/references_steps.h"
#include "workload/churn_steps.h"
#include "workload/nbody_attract.cuh"
#include "workload/scalability_steps.h"
#include "workload/wator_steps.h"

SBL_UPKEEP_PASSES
SBL_REFERENCE_PASSES
#ifndef SBL_SYSTEM_MODULE
SBL_DEFRAGMENT_PASSES
#endif
SBL_CHURN_PASSES
SBL_NBODY_PASSES
SBL_SCALABILITY_PASSES
SBL_WATOR_PASSES
