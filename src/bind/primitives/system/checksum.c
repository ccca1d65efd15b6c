#include "bind/bind.h"

static const char sources[] =
#include "checksum.inc"
    ;

static int checksum(lua_State *L) {
    lua_pushstring(L, sources);
    return 1;
}

const luaL_Reg bind_checksum[] = {{"checksum", checksum}, {NULL, NULL}};
