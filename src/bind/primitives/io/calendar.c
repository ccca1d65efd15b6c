/* Dates from text, and from other programs' ways of counting time. */
#include "plateau/calendar.h"
#include "bind/bind.h"

#include <math.h>

static int read_dates(lua_State *L) {
    static const char *const names[PL_DATE_ORDERS] = {"DMY", "MDY", "YMD"};
    lua_settop(L, 3);
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    int last_year = lua_isnil(L, 3) ? 0 : (int)bind_size(L, 3);
    size_t count = lua_rawlen(L, 1), dated = 0;
    bind_call *call = bind_begin(L, NULL, 1);
    double *days = BIND_NEW(call, double, PL_DATE_ORDERS *count);
    bool fails[PL_DATE_ORDERS] = {false};
    for (size_t k = 0; k < count && !(fails[PL_DMY] && fails[PL_MDY] && fails[PL_YMD]); k++) {
        luaL_argcheck(L, lua_rawgeti(L, 1, (lua_Integer)k + 1) == LUA_TSTRING, 1, "an element is not text");
        size_t length;
        const char *text = lua_tolstring(L, -1, &length);
        double readings[PL_DATE_ORDERS];
        pl_date_readings(text, length, last_year, readings);
        bool is_gap = lua_rawget(L, 2) != LUA_TNIL;
        lua_pop(L, 1);
        dated += !is_gap;
        for (size_t order = 0; order < PL_DATE_ORDERS; order++) {
            days[order * count + k] = is_gap ? NAN : readings[order];
            fails[order] |= !is_gap && isnan(readings[order]);
        }
    }
    lua_newtable(L);
    for (size_t order = 0; dated > 0 && order < PL_DATE_ORDERS; order++)
        if (!fails[order])
            bind_set_vector(L, names[order], count, days + order * count);
    return 1;
}

static int recount(lua_State *L) {
    const bind_vector *counts = bind_check_vector(L, 1);
    double plus = bind_number_field(L, 2, "plus", 0), times = bind_number_field(L, 2, "times", 1);
    double over = bind_number_field(L, 2, "over", 1), *values = bind_push_vector(L, counts->length);
    bool rounded = bind_boolean_field(L, 2, "round"), whole = true;
    for (size_t i = 0; i < counts->length; i++) {
        double count = counts->value[i], value = (count + plus) * times / over;
        values[i] = isnan(count) ? count : rounded ? round(value) : value;
        whole &= !(values[i] > floor(values[i]));
    }
    lua_pushboolean(L, whole);
    return 2;
}

const luaL_Reg bind_calendar[] = {{"read_dates", read_dates}, {"recount", recount}, {NULL, NULL}};
