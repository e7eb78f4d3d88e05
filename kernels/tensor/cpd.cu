#include "tensor/cpd_steps.h"
