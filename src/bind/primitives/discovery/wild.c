#include "plateau/wild.h"
#include "bind/bind.h"

static int winsorize_wild(lua_State *L) {
    lua_settop(L, 3);
    size_t n = bind_size(L, 2), cells = 0;
    bind_call *call = bind_begin(L, NULL, bind_threads_field(L, 3));
    pl_columns columns = bind_columns(call, 1, n);
    pl_wild_values *found = BIND_NEW(call, pl_wild_values, columns.count);
    bool *changed = BIND_NEW(call, bool, columns.count);
    bind_check(call, pl_find_wild_values(&call->context, n, columns, found));
    lua_createtable(L, (int)columns.count, 0);
    for (size_t j = 0; j < columns.count; j++) {
        changed[j] = found[j].count > 0;
        cells += found[j].count;
        if (changed[j])
            pl_winsorize(n, columns.column[j], found[j], bind_push_vector(L, n));
        else
            lua_rawgeti(L, 1, (lua_Integer)j + 1);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
    bind_push_marked(L, columns.count, changed);
    lua_pushinteger(L, (lua_Integer)cells);
    return 3;
}

const luaL_Reg bind_wild[] = {{"winsorize_wild", winsorize_wild}, {NULL, NULL}};
