/* Summaries and transforms of many columns at once. */
#include "plateau/filters.h"
#include "bind/bind.h"

static int complete_rows(lua_State *L) {
    lua_settop(L, 2);
    size_t n = bind_size(L, 2), count = 0;
    bind_call *call = bind_begin(L, NULL, 1);
    pl_columns columns = bind_columns(call, 1, n);
    bool *incomplete = BIND_NEW(call, bool, n);
    pl_cell infinite = pl_find_gaps(n, columns, incomplete);
    size_t *rows = BIND_NEW(call, size_t, n);
    for (size_t i = 0; i < n; i++)
        if (!incomplete[i])
            rows[count++] = i;
    bind_push_indices(L, count, rows);
    if (!infinite.found)
        return 1;
    lua_pushinteger(L, (lua_Integer)infinite.column + 1);
    lua_pushinteger(L, (lua_Integer)infinite.row + 1);
    return 3;
}

const luaL_Reg bind_filters[] = {{"complete_rows", complete_rows}, {NULL, NULL}};
