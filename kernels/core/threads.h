// The OpenMP team that runs CPU work.
#pragma once

#include <stdint.h>

enum { SBL_MAX_THREADS = 1024 };

int sbl_threads(void);
void sbl_set_threads(int count);

// The team for a parallel region of about `terms` multiply-adds: all the threads, or for small work
// one, which no other program's use of a processor can then hold up.
int sbl_team_for(uint64_t terms);

// Counts up whenever the team is, or has since the last call been, larger than the machine.
uint64_t sbl_oversubscriptions(void);

// Starts the team, so that a timing which follows does not pay for creating or waking threads.
void sbl_wake_threads(void);
