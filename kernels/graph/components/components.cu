#include "graph/components/steps.h"
