/* What every kind of userdata needs. */
#include "bind/bind.h"

#include <math.h>
#include <string.h>

/* The metatable is registered last. luaL_newmetatable would leave one without its methods if memory ran out. */
void bind_set_class(lua_State *L, const char *name, const luaL_Reg methods[]) {
    if (luaL_getmetatable(L, name) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_setfield(L, -2, "__index");
        lua_pushstring(L, name);
        lua_setfield(L, -2, "__name");
        luaL_setfuncs(L, methods, 0);
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, name);
    }
    lua_setmetatable(L, -2);
}

static int free_holder(lua_State *L) {
    bool is_holder = lua_type(L, 1) == LUA_TUSERDATA && luaL_getmetafield(L, 1, "__gc") != LUA_TNIL &&
                     lua_tocfunction(L, -1) == free_holder;
    luaL_argcheck(L, is_holder, 1, "it holds no arena");
    bind_holder *holder = lua_touserdata(L, 1);
    holder->ready = false;
    pl_arena_free(&holder->arena);
    return 0;
}

void *bind_push_holder(lua_State *L, const char *name, size_t size) {
    void *holder = memset(lua_newuserdatauv(L, size, 1), 0, size);
    bind_set_class(L, name, (const luaL_Reg[]){{"__gc", free_holder}, {"__close", free_holder}, {NULL, NULL}});
    return holder;
}

const void *bind_check_holder(lua_State *L, int index, const char *name) {
    const bind_holder *holder = luaL_checkudata(L, index, name);
    luaL_argcheck(L, holder->ready, index, "it is closed");
    return holder;
}

void bind_keep_columns(lua_State *L, int index, size_t count) {
    lua_createtable(L, (int)count, 0);
    for (lua_Integer j = 1; j <= (lua_Integer)count; j++) {
        lua_rawgeti(L, index, j);
        lua_rawseti(L, -2, j);
    }
    lua_setiuservalue(L, -2, 1);
}

void bind_count_as_garbage(lua_State *L, double bytes) {
    if (lua_gc(L, LUA_GCISRUNNING))
        lua_gc(L, LUA_GCSTEP, (int)fmin(1 + bytes / 1024, INT32_MAX));
}
