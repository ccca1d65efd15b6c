/* The regression of one covariate on the others. */
#include "plateau/covariate.h"
#include "bind/bind.h"

static int regress_covariate(lua_State *L) {
    lua_settop(L, 4);
    const bind_vector *response = bind_check_vector(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_covariate_model model = {.n = response->length,
                                .response = response->value,
                                .columns = bind_columns(call, 2, response->length),
                                .weight = bind_values(L, 3, response->length),
                                .logistic = lua_toboolean(L, 4)};
    bind_check(call, pl_regress_covariate(&call->context, &model, bind_push_vector(L, model.n)));
    return 1;
}

const luaL_Reg bind_covariate[] = {{"regress_covariate", regress_covariate}, {NULL, NULL}};
