#include "array/dense_steps.h"
