#include "bind/bind.h"

static int progress(lua_State *L) {
    bind_push_bar(L, luaL_checkstring(L, 1));
    return 1;
}

const luaL_Reg bind_progress[] = {{"progress", progress}, {NULL, NULL}};
