/* What every kind of userdata needs. */
#include "bind/bind.h"

#include <math.h>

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

void bind_count_as_garbage(lua_State *L, double bytes) {
    if (lua_gc(L, LUA_GCISRUNNING))
        lua_gc(L, LUA_GCSTEP, (int)fmin(1 + bytes / 1024, INT32_MAX));
}
