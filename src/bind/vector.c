#include "bind/bind.h"

#include <string.h>

#define VECTOR "plateau.vector"

const bind_vector *bind_check_vector(lua_State *L, int index) {
    return luaL_checkudata(L, index, VECTOR);
}

static int length_of(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)bind_check_vector(L, 1)->length);
    return 1;
}

/* nil outside the vector, so that ipairs works. */
static int element_of(lua_State *L) {
    const bind_vector *vector = bind_check_vector(L, 1);
    lua_Integer position = lua_tointeger(L, 2);
    if (position >= 1 && (size_t)position <= vector->length)
        lua_pushnumber(L, vector->value[position - 1]);
    else
        lua_pushnil(L);
    return 1;
}

static double *push_unfilled(lua_State *L, size_t length) {
    if (length > INT32_MAX)
        luaL_error(L, "a vector holds at most %d numbers", INT32_MAX);
    bind_vector *vector = lua_newuserdatauv(L, sizeof *vector + length * sizeof(double), 0);
    vector->length = length;
    bind_set_class(L, VECTOR, (const luaL_Reg[]){{"__len", length_of}, {"__index", element_of}, {NULL, NULL}});
    return vector->value;
}

double *bind_push_vector(lua_State *L, size_t length) {
    return memset(push_unfilled(L, length), 0, length * sizeof(double));
}

void bind_push_copy(lua_State *L, size_t length, const double *values) {
    double *copy = push_unfilled(L, length);
    if (length > 0)
        memcpy(copy, values, length * sizeof(double));
}

double **bind_push_columns(bind_call *call, size_t count, size_t length) {
    double **columns = BIND_NEW(call, double *, count);
    lua_createtable(call->L, (int)count, 0);
    for (size_t j = 0; j < count; j++) {
        columns[j] = bind_push_vector(call->L, length);
        lua_rawseti(call->L, -2, (lua_Integer)j + 1);
        bind_check(call, pl_progress(&call->context, 0));
    }
    return columns;
}
