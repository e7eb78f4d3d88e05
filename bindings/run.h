// The settings of this run, which the host fills in from its command line.
#pragma once

#include "bindings/options.h"

typedef struct {
  bool is_auto;
  sbl_device device;
  int ordinal; // as sbl_cuda_open takes it
} sbl_device_request;

// Reads "auto", "cpu", "cuda", "cuda:N" or "emulator".
bool sbl_parse_device(const char *text, sbl_device_request *request);

typedef struct {
  sbl_device_request device;
  int64_t seed;
  size_t memory_limit; // for the run's device
  bool bind;
  bool is_in_product; // a script's product for PageRank is running
} sbl_run_settings;

extern sbl_run_settings sbl_run;

// Opening a GPU takes time, so `auto` is settled by the first call that needs to know.
sbl_status sbl_request_device(const char *text); // fails if the run is settled on another
sbl_status sbl_settle_device(sbl_device *device);
sbl_device sbl_run_device(lua_State *L);

// The device that the value names, opened.
sbl_device sbl_check_device(lua_State *L, int index);

// The options `device` and `seed`, or else the run's.
sbl_device sbl_device_option(sbl_options options);
uint64_t sbl_seed_option(sbl_options options);
