#pragma once

#define SBL_VERSION "0.1.0-dev"

#ifdef __clang__
#define SBL_COMPILER __VERSION__
#else
#define SBL_COMPILER "gcc " __VERSION__
#endif
