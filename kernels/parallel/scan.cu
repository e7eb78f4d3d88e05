#include "parallel/scan_steps.h"
