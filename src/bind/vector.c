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

static bind_vector *push_header(lua_State *L, size_t length, bool in_block) {
    if (length > INT32_MAX)
        luaL_error(L, "a vector holds at most %d numbers", INT32_MAX);
    bind_vector *vector = lua_newuserdatauv(L, sizeof *vector + (in_block ? 0 : length * sizeof(double)), in_block);
    *vector = (bind_vector){length, (double *)(vector + 1)};
    bind_set_class(L, VECTOR, (const luaL_Reg[]){{"__len", length_of}, {"__index", element_of}, {NULL, NULL}});
    return vector;
}

double *bind_push_unfilled(lua_State *L, size_t length) {
    double *values = push_header(L, length, false)->value;
    pl_prefer_huge_pages(values, length * sizeof *values);
    return values;
}

double *bind_push_vector(lua_State *L, size_t length) {
    return memset(bind_push_unfilled(L, length), 0, length * sizeof(double));
}

void bind_push_copy(lua_State *L, size_t length, const double *values) {
    double *copy = bind_push_unfilled(L, length);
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

double **bind_push_block(bind_call *call, size_t count, size_t length) {
    lua_State *L = call->L;
    double **columns = BIND_NEW(call, double *, count);
    lua_createtable(L, (int)count, 0);
    double *block = lua_newuserdatauv(L, count * length * sizeof(double), 0);
    pl_prefer_huge_pages(block, count * length * sizeof(double));
    for (size_t j = 0; j < count; j++) {
        columns[j] = push_header(L, length, true)->value = block + j * length;
        lua_pushvalue(L, -2);
        lua_setiuservalue(L, -2, 1);
        lua_rawseti(L, -3, (lua_Integer)j + 1);
    }
    lua_pop(L, 1);
    return columns;
}
