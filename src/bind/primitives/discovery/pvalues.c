/* Arithmetic on many p-values. */
#include "plateau/pvalues.h"

#include "bind/bind.h"

static int two_sided(lua_State *L) {
    const bind_vector *z = bind_check_vector(L, 1);
    pl_two_sided(z->length, z->value, bind_push_vector(L, z->length));
    return 1;
}

static int combine_p(lua_State *L) {
    lua_settop(L, 3);
    size_t count = bind_size(L, 2);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_columns p = bind_columns(call, 1, count);
    luaL_argcheck(L, p.count > 0, 1, "there is nothing to combine");
    const double *weight = bind_values(L, 3, p.count);
    pl_combine_p(count, p, weight, bind_push_vector(L, count));
    return 1;
}

static int q_values(lua_State *L) {
    const bind_vector *p = bind_check_vector(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    bind_check(call, pl_q_values(&call->context, p->length, p->value, bind_push_vector(L, p->length)));
    return 1;
}

const luaL_Reg bind_pvalues[] = {{"two_sided", two_sided},
                                 {"combine_p", combine_p},
                                 {"q_values", q_values},

                                 {NULL, NULL}};
