#include "bind/bind.h"

#include <string.h>

const double *bind_values(lua_State *L, int index, size_t length) {
    const bind_vector *vector = bind_check_vector(L, index);
    if (vector->length != length)
        luaL_error(L, "a vector has %I values where %I are needed", (lua_Integer)vector->length, (lua_Integer)length);
    return vector->value;
}

pl_columns bind_columns(bind_call *call, int index, size_t length) {
    lua_State *L = call->L;
    if (lua_isnil(L, index))
        return (pl_columns){0};
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    size_t count = lua_rawlen(L, index);
    if (call->longest.table == lua_topointer(L, index) && call->longest.length == length)
        return call->longest.columns;
    const double **columns = BIND_NEW(call, const double *, count);
    for (size_t j = 0; j < count; j++) {
        lua_rawgeti(L, index, (lua_Integer)j + 1);
        columns[j] = bind_values(L, -1, length);
        lua_pop(L, 1);
    }
    if (count >= call->longest.columns.count) {
        call->longest.table = lua_topointer(L, index);
        call->longest.length = length;
        call->longest.columns = (pl_columns){count, columns};
    }
    return (pl_columns){count, columns};
}

size_t *bind_indices(bind_call *call, int index, size_t limit, size_t *count) {
    lua_State *L = call->L;
    index = lua_absindex(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    *count = lua_rawlen(L, index);
    size_t *indices = BIND_NEW(call, size_t, *count);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        lua_Integer position = lua_tointeger(L, -1);
        if (position < 1 || (size_t)position > limit)
            luaL_error(L, "position %s is not between 1 and %I", luaL_tolstring(L, -1, NULL), (lua_Integer)limit);
        indices[i] = (size_t)position - 1;
        lua_pop(L, 1);
    }
    return indices;
}

size_t bind_size(lua_State *L, int index) {
    lua_Integer value = luaL_checkinteger(L, index);
    luaL_argcheck(L, value >= 0 && value <= INT32_MAX, index, "a count is out of range");
    return (size_t)value;
}

int bind_field(lua_State *L, int table, const char *name) {
    table = lua_absindex(L, table);
    luaL_checktype(L, table, LUA_TTABLE);
    lua_pushstring(L, name);
    return lua_rawget(L, table);
}

/* Pushes the field and says whether it is there. */
static bool has_field(lua_State *L, int table, const char *name, int expected) {
    int type = bind_field(L, table, name);
    if (type != LUA_TNIL && type != expected)
        luaL_error(L, "field '%s' must be a %s", name, lua_typename(L, expected));
    return type != LUA_TNIL;
}

double bind_number_field(lua_State *L, int table, const char *name, double fallback) {
    double value = has_field(L, table, name, LUA_TNUMBER) ? lua_tonumber(L, -1) : fallback;
    lua_pop(L, 1);
    return value;
}

size_t bind_size_field(lua_State *L, int table, const char *name, size_t fallback) {
    size_t value = has_field(L, table, name, LUA_TNUMBER) ? bind_size(L, -1) : fallback;
    lua_pop(L, 1);
    return value;
}

bool bind_boolean_field(lua_State *L, int table, const char *name) {
    bool value = has_field(L, table, name, LUA_TBOOLEAN) && lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

const char *bind_string_field(lua_State *L, int table, const char *name) {
    const char *value = has_field(L, table, name, LUA_TSTRING) ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
    return value;
}

const double *bind_values_field(lua_State *L, int table, const char *name, size_t length) {
    const double *values = has_field(L, table, name, LUA_TUSERDATA) ? bind_values(L, -1, length) : NULL;
    lua_pop(L, 1);
    return values;
}

const bind_vector *bind_vector_field(lua_State *L, int table, const char *name) {
    const bind_vector *vector = bind_field(L, table, name) == LUA_TNIL ? NULL : bind_check_vector(L, -1);
    lua_pop(L, 1);
    return vector;
}

pl_columns bind_columns_field(bind_call *call, int table, const char *name, size_t length) {
    has_field(call->L, table, name, LUA_TTABLE);
    pl_columns columns = bind_columns(call, -1, length);
    lua_pop(call->L, 1);
    return columns;
}

const size_t *bind_order_field(bind_call *call, int table, size_t *n) {
    if (!has_field(call->L, table, "order", LUA_TTABLE) || lua_rawlen(call->L, -1) == 0)
        luaL_error(call->L, "field 'order' must hold the rows");
    const size_t *order = bind_indices(call, -1, lua_rawlen(call->L, -1), n);
    lua_pop(call->L, 1);
    return order;
}

int bind_choice_field(lua_State *L, int table, const char *name, const char *const choices[]) {
    const char *value = bind_string_field(L, table, name);
    for (int i = 0; choices[i]; i++)
        if (!value || strcmp(value, choices[i]) == 0)
            return i;
    return luaL_error(L, "field '%s' cannot be '%s'", name, value);
}

uint64_t bind_seed_field(lua_State *L, int table) {
    bind_field(L, table, "seed");
    if (!lua_isinteger(L, -1))
        luaL_error(L, "field 'seed' must be an integer");
    uint64_t seed = (uint64_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return seed;
}

int bind_threads_field(lua_State *L, int table) {
    return (int)bind_size_field(L, table, "threads", 0);
}
