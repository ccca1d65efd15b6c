#include "bind/tables.h"

#include <math.h>

/* Columns are gathered so many at a time: a few cache lines from each row. */
enum { TILE = 32 };

pl_source bind_source(lua_State *L, int index) {
    pl_source source = {.path = bind_string_field(L, index, "path")};
    luaL_argcheck(L, source.path, index, "a source needs a path");
    if (bind_field(L, index, "content") == LUA_TSTRING)
        source.content.bytes = lua_tolstring(L, -1, &source.content.size);
    lua_pop(L, 1);
    return source;
}

pl_target bind_target(lua_State *L, int index) {
    const char *path = bind_string_field(L, index, "path");
    luaL_argcheck(L, path, index, "a target needs a path");
    return (pl_target){path, bind_boolean_field(L, index, "replace"), bind_boolean_field(L, index, "compress")};
}

pl_words bind_words_field(bind_call *call, int index, const char *name) {
    lua_State *L = call->L;
    size_t count = bind_field(L, index, name) == LUA_TTABLE ? lua_rawlen(L, -1) : 0;
    const char **words = BIND_NEW(call, const char *, count);
    for (size_t k = 0; k < count; k++) {
        luaL_argcheck(L, lua_rawgeti(L, -1, (lua_Integer)k + 1) == LUA_TSTRING, index, "words must be strings");
        words[k] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    return (pl_words){count, words};
}

/* Pushes a column whose values the caller fills, and then hands to finish_column. */
static double *push_column(lua_State *L, size_t length) {
    lua_createtable(L, 0, 2);
    return bind_set_new_vector(L, "values", length);
}

/* Gives the column on top of the stack its type, and turns text cells into positions among its levels. */
static void finish_column(lua_State *L, const pl_table *table, size_t length, double *values) {
    size_t first = 0;
    while (first < length && !(isnan(values[first]) && pl_table_text(table, values[first])))
        first++;
    bind_set_string(L, "type", first < length ? "text" : "number");
    if (first == length)
        return;
    lua_newtable(L); /* the levels */
    lua_newtable(L); /* their positions */
    lua_Integer count = 0;
    for (size_t i = 0; i < length; i++) {
        const char *text = pl_table_text(table, values[i]);
        values[i] = NAN;
        if (!text)
            continue;
        lua_pushstring(L, text);
        lua_pushvalue(L, -1);
        if (lua_rawget(L, -3) == LUA_TNUMBER) {
            values[i] = lua_tonumber(L, -1);
            lua_pop(L, 2);
            continue;
        }
        values[i] = (double)++count;
        lua_copy(L, -2, -1);
        lua_rawseti(L, -4, count);
        lua_pushinteger(L, count);
        lua_rawset(L, -3);
    }
    lua_pop(L, 1);
    lua_setfield(L, -2, "levels");
}

void bind_push_table_columns(bind_call *call, const pl_table *table) {
    lua_State *L = call->L;
    luaL_checkstack(L, TILE + 8, NULL);
    lua_createtable(L, (int)table->width, 0);
    for (size_t start = 0; start < table->width; start += TILE) {
        size_t count = table->width - start < TILE ? table->width - start : TILE;
        double *values[TILE];
        for (size_t k = 0; k < count; k++)
            values[k] = push_column(L, table->rows);
        for (size_t i = 0; i < table->rows; i++)
            for (size_t k = 0; k < count; k++)
                values[k][i] = table->row[i][start + k];
        for (size_t k = count; k-- > 0;) {
            finish_column(L, table, table->rows, values[k]);
            lua_rawseti(L, -2 - (int)k, (lua_Integer)(start + k) + 1);
        }
        bind_check(call, pl_progress(&call->context, 1));
    }
}

void bind_push_table_rows(bind_call *call, const pl_table *table, size_t count, const size_t *positions) {
    lua_State *L = call->L;
    lua_createtable(L, (int)table->rows, 0);
    for (size_t i = 0; i < table->rows; i++) {
        double *values = push_column(L, count);
        for (size_t k = 0; k < count; k++)
            values[k] = table->row[i][positions[k]];
        finish_column(L, table, count, values);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
        if (i % TILE == 0)
            bind_check(call, pl_progress(&call->context, 1));
    }
}
