#include "core/clock.h"

double sbl_untimed_seconds;
