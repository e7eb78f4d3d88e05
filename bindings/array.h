// What the bindings of arrays share, and what others need of them.
#pragma once

#include "array/array.h"
#include "bindings/fields.h"
#include "bindings/native.h"
#include "bindings/object.h"
#include "bindings/run.h"
#include "sparse/formats.h"

// Making a Lua value may run a finalizer that closes an array. So a binding reads its options,
// begins its result, and only then looks at the arrays that it was given.
sbl_storage sbl_check_array(lua_State *L, int index);
sbl_storage sbl_check_dense(lua_State *L, int index, const char *what);
sbl_storage sbl_check_writable(lua_State *L, int index, const char *what);

// Pushes an empty array, and returns the call's pool.
sbl_pool *sbl_begin_array(lua_State *L);
// Gives the array on top of the stack what was made in that pool, or raises. Returns 1.
int sbl_end_array(lua_State *L, sbl_pool *pool, sbl_status status, const sbl_storage *made);
// Pushes a new array of what was made in `pool`.
void sbl_push_array(lua_State *L, sbl_pool *pool, const sbl_storage *made);
// As sbl_end_array, after moving it to `device`.
int sbl_end_array_on(lua_State *L, sbl_pool *pool, sbl_status status, const sbl_storage *made,
                     sbl_device device);

void sbl_push_scalar(lua_State *L, sbl_scalar value, sbl_dtype dtype);
void sbl_push_list(lua_State *L, const void *elements, sbl_dtype dtype, uint64_t first,
                   uint64_t count);
sbl_status sbl_to_scalar(lua_State *L, int index, sbl_dtype dtype, sbl_scalar *value);

extern const char *const sbl_making_options[]; // `dtype` and `device`

sbl_shape sbl_check_shape(lua_State *L, int index);
sbl_dtype sbl_dtype_option(sbl_options options);
sbl_dtype sbl_real_dtype_option(sbl_options options, sbl_dtype fallback);

// The array at `index`, or a list there as an f64 vector in `pool`.
sbl_storage sbl_check_numbers(lua_State *L, int index, const char *what, sbl_pool *pool);

// The same, for positions that count from 1.
sbl_storage sbl_check_positions(lua_State *L, int index, const char *what, sbl_pool *pool);

// An axis of `a`. The second is for the first argument's, as a number or {axis = number}, and gives
// 0 for none.
int sbl_check_axis(lua_State *L, int index, const sbl_storage *a);
int sbl_optional_axis(lua_State *L, int index, const char *call);

extern const luaL_Reg sbl_array_makers[], sbl_array_loaders[], sbl_array_savers[],
    sbl_array_operations[], sbl_array_arithmetic[], sbl_array_reductions[],
    sbl_arithmetic_functions[], sbl_array_functions[], sbl_product_functions[],
    sbl_inspection_methods[], sbl_inspection_functions[];

// `format`, and the options that are for edge lists alone.
#define SBL_EDGE_LIST_OPTIONS "header", "weight", "names", "partial"
sbl_reading_options sbl_reading_option_values(sbl_options given);
