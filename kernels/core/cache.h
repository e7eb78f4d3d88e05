// What a kernel has prepared from an object, and left with it for the next call. A kernel's own
// struct starts with this one.
#pragma once

#include <stddef.h>

typedef struct sbl_cache {
  size_t (*bytes)(const struct sbl_cache *cache);
  void (*release)(struct sbl_cache *cache);
} sbl_cache;

static inline size_t sbl_cache_bytes(const sbl_cache *cache) {
  return cache ? cache->bytes(cache) : 0;
}

static inline void sbl_cache_drop(sbl_cache **cache) {
  if (*cache) (*cache)->release(*cache);
  *cache = NULL;
}
