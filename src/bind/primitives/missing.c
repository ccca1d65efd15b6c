/* Where values are missing. */
#include "plateau/missing.h"
#include "bind/bind.h"

static int count_missing(lua_State *L) {
    lua_settop(L, 2);
    size_t n = bind_size(L, 2);
    pl_columns columns = bind_columns(bind_begin(L, NULL, 1), 1, n);
    double *by_row = bind_push_vector(L, n);
    pl_count_missing(n, columns, by_row, bind_push_vector(L, columns.count));
    return 2;
}

const luaL_Reg bind_missing[] = {{"count_missing", count_missing}, {NULL, NULL}};
