/* Which of the libraries in mk/optional.mk this build has. */
#include "bind/bind.h"

static int optional_libraries(lua_State *L) {
    lua_pushstring(L, PL_OPTIONAL_LIBRARIES);
    return 1;
}

const luaL_Reg bind_libraries[] = {{"optional_libraries", optional_libraries}, {NULL, NULL}};
