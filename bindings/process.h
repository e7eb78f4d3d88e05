// How a worker, the sbl that measures one isolated point, knows itself and answers its parent.
#pragma once

#define SBL_WORKER_VARIABLE "SBL_WORKER_OF" // holds the parent's process id
enum { SBL_WORKER_REPLIES = 3 };
