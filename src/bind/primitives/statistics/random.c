#include "plateau/random.h"
#include "bind/bind.h"

static int derive_seed(lua_State *L) {
    uint64_t seed = (uint64_t)luaL_checkinteger(L, 1);
    for (int argument = 2; argument <= lua_gettop(L); argument++) {
        size_t length;
        const char *label = luaL_checklstring(L, argument, &length);
        seed = pl_derive_seed(seed, length);
        for (size_t i = 0; i < length; i++)
            seed = pl_derive_seed(seed, (unsigned char)label[i]);
    }
    lua_pushinteger(L, (lua_Integer)(seed >> 11)); /* 53 bits survive a trip through a double */
    return 1;
}

static int push_draws(lua_State *L, double (*draw)(pl_rng *)) {
    size_t count = bind_size(L, 1);
    pl_rng rng;
    pl_rng_open(&rng, (uint64_t)luaL_checkinteger(L, 2), 0);
    double *values = bind_push_vector(L, count);
    for (size_t i = 0; i < count; i++)
        values[i] = draw(&rng);
    return 1;
}

static int uniform(lua_State *L) {
    return push_draws(L, pl_uniform);
}

static int normal(lua_State *L) {
    return push_draws(L, pl_normal);
}

static int permutation(lua_State *L) {
    size_t count = bind_size(L, 1);
    pl_rng rng;
    pl_rng_open(&rng, (uint64_t)luaL_checkinteger(L, 2), 0);
    size_t *order = BIND_NEW(bind_begin(L, NULL, 1), size_t, count);
    pl_permutation(&rng, count, order);
    bind_push_indices(L, count, order);
    return 1;
}

const luaL_Reg bind_random[] = {
    {"derive_seed", derive_seed}, {"uniform", uniform}, {"normal", normal}, {"permutation", permutation}, {NULL, NULL}};
