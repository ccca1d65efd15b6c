#include "bind/bind.h"

#include <math.h>

void bind_push_indices(lua_State *L, size_t count, const size_t *indices) {
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(L, (lua_Integer)indices[i] + 1);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void bind_push_marked(lua_State *L, size_t count, const bool *marked) {
    lua_newtable(L);
    for (size_t i = 0, found = 0; i < count; i++)
        if (marked[i]) {
            lua_pushinteger(L, (lua_Integer)i + 1);
            lua_rawseti(L, -2, (lua_Integer)++found);
        }
}

void bind_set_boolean(lua_State *L, const char *name, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, name);
}

void bind_set_string(lua_State *L, const char *name, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}

void bind_set_number(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

void bind_set_integer(lua_State *L, const char *name, size_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, name);
}

void bind_set_vector(lua_State *L, const char *name, size_t length, const double *values) {
    bind_push_copy(L, length, values);
    lua_setfield(L, -2, name);
}

double *bind_set_new_vector(lua_State *L, const char *name, size_t length) {
    double *values = bind_push_vector(L, length);
    lua_setfield(L, -2, name);
    return values;
}

/* The metatable is registered last. luaL_newmetatable would leave one without its methods if memory ran out. */
void bind_set_class(lua_State *L, const char *name, const luaL_Reg methods[]) {
    if (luaL_getmetatable(L, name) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_setfield(L, -2, "__index");
        bind_set_string(L, "__name", name);
        luaL_setfuncs(L, methods, 0);
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, name);
    }
    lua_setmetatable(L, -2);
}

void bind_count_as_garbage(lua_State *L, double bytes) {
    if (lua_gc(L, LUA_GCISRUNNING))
        lua_gc(L, LUA_GCSTEP, (int)fmin(1 + bytes / 1024, INT32_MAX));
}
