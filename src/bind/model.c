/* Reads models and what is known of their parameters. */
#include "bind/bind.h"

#include <math.h>

static const char *name_field(lua_State *L, int table, const char *field) {
    const char *name = bind_string_field(L, table, field);
    return name ? name : "";
}

pl_model bind_model(lua_State *L, int index) {
    pl_model model =
        pl_model_named(name_field(L, index, "law"), name_field(L, index, "baseline"), name_field(L, index, "cure"));
    const bind_vector *knots = bind_vector_field(L, index, "knots");
    model.knots = knots ? knots->length : 0;
    model.knot = knots ? knots->value : NULL;
    const char *fault = pl_model_fault(&model);
    if (fault)
        luaL_error(L, "%s", fault);
    return model;
}

pl_model bind_model_field(lua_State *L, int table) {
    if (bind_field(L, table, "model") == LUA_TNIL) { /* OLD */
        lua_pop(L, 1);
        const char *old = bind_string_field(L, table, "baseline");
        bool plain = bind_field(L, table, "rounds") == LUA_TNIL;
        lua_pop(L, 1);
        bool unit = bind_boolean_field(L, table, "exponential") || (old && *old == 'e');
        return pl_model_named("extreme",
                              old && *old == 'c' ? "step"
                              : unit             ? "exponential"
                                                 : "loglinear",
                              plain && !bind_boolean_field(L, table, "cure") ? "none" : "mixture");
    }
    pl_model model = bind_model(L, -1);
    lua_pop(L, 1);
    return model;
}

pl_uncertainty bind_uncertainty(lua_State *L, int index) {
    const bind_vector *covariance = bind_vector_field(L, index, "covariance"),
                      *flat = bind_vector_field(L, index, "flat");
    size_t size = covariance ? (size_t)llround(sqrt((double)covariance->length)) : 0;
    size_t flats = flat && size > 0 ? flat->length / size : 0;
    if (!covariance || size * size != covariance->length || flats > size || (flat && flats * size != flat->length)) {
        luaL_error(L, "a covariance must be square, and its flat directions of the same size");
        __builtin_unreachable();
    }
    return (pl_uncertainty){size, covariance->value, flats, flat ? flat->value : NULL};
}
