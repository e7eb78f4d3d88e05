// The OpenMP team that runs CPU work.
#pragma once

enum { SBL_MAX_THREADS = 1024 };

int sbl_threads(void);
void sbl_set_threads(int count);

// Starts the team, so that a timing which follows does not pay for creating or waking threads.
void sbl_wake_threads(void);
