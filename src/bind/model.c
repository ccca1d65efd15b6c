/* Reads models and what is known of their parameters. */
#include "bind/bind.h"

#include <math.h>

static const char *name_field(lua_State *L, int table, const char *field) {
    const char *name = bind_string_field(L, table, field);
    return name ? name : "";
}

static pl_shapes shapes_field(lua_State *L, int table) {
    pl_shapes shapes = {0};
    shapes.count = bind_field(L, table, "shape") == LUA_TTABLE ? lua_rawlen(L, -1) : 0;
    if (shapes.count > PL_MOST_SHAPES)
        luaL_error(L, "the shape takes at most %d columns", PL_MOST_SHAPES);
    for (size_t k = 0; k < shapes.count; k++) {
        lua_rawgeti(L, -1, (lua_Integer)k + 1);
        shapes.rows = k == 0 ? bind_check_vector(L, -1)->length : shapes.rows;
        shapes.column[k] = bind_values(L, -1, shapes.rows);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return shapes;
}

pl_model bind_model(lua_State *L, int index) {
    pl_model model =
        pl_model_named(name_field(L, index, "law"), name_field(L, index, "baseline"), name_field(L, index, "cure"));
    const bind_vector *knots = bind_vector_field(L, index, "knots");
    model.knots = knots ? knots->length : 0;
    model.knot = knots ? knots->value : NULL;
    model.shapes = shapes_field(L, index);
    const char *fault = pl_model_fault(&model);
    if (fault)
        luaL_error(L, "%s", fault);
    return model;
}

pl_model bind_model_field(lua_State *L, int table) {
    bind_field(L, table, "model");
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
