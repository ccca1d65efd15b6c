#include "plateau/sketch.h"
#include "bind/bind.h"

static int sketch_rows(lua_State *L) {
    lua_settop(L, 3);
    size_t n = bind_size(L, 2);
    pl_sketch sketch = {.bits = (int)bind_size_field(L, 3, "bits", 0),
                        .stride = bind_size_field(L, 3, "stride", 1),
                        .buckets = bind_size_field(L, 3, "buckets", 0)};
    bind_call *call = bind_begin(L, NULL, 1);
    pl_columns columns = bind_columns(call, 1, n);
    luaL_argcheck(L, columns.count > 0, 1, "a sketch needs a column");
    sketch.sum = bind_push_vector(L, sketch.buckets);
    bind_check(call, pl_sketch_rows(&call->context, n, columns, &sketch));
    lua_pushinteger(L, (lua_Integer)sketch.distinct);
    lua_pushinteger(L, (lua_Integer)sketch.repeated);
    return 3;
}

const luaL_Reg bind_sketch[] = {{"sketch_rows", sketch_rows}, {NULL, NULL}};
