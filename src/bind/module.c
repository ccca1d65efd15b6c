#include "bind/bind.h"

#define PRIMITIVES(name) extern const luaL_Reg bind_##name[];
#include "primitives.inc"
#undef PRIMITIVES

int luaopen_plateau_core(lua_State *L) {
    luaL_checkversion(L);
    lua_newtable(L);
#define PRIMITIVES(name) bind_register(L, bind_##name);
#include "primitives.inc"
    return 1;
}
