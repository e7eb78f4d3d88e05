#include "tensor/cpd/steps.h"
