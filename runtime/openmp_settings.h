// OpenMP reads its settings before main starts, so the program starts again with its own.
#pragma once

#include <stdbool.h>

// Returns only once they are in force. Whatever the user has set is kept.
void sbl_settle_openmp(char **argv, bool bind);
