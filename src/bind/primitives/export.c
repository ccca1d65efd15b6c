/* Writing tables. */
#include "plateau/export.h"
#include "bind/tables.h"

#include <math.h>

/* The plateau.ExportColumn on top of the stack. */
static pl_export_column column_at_top(bind_call *call, size_t rows) {
    lua_State *L = call->L;
    int top = lua_gettop(L);
    pl_export_column column = {.name = bind_string_field(L, top, "name"),
                               .value = bind_values_field(L, top, "values", rows),
                               .type = (pl_type)bind_choice_field(L, top, "type", bind_type_name),
                               .levels = bind_words_field(call, top, "levels"),
                               .label = bind_string_field(L, top, "label"),
                               .label_set = bind_string_field(L, top, "label_set"),
                               .format = bind_string_field(L, top, "format"),
                               .value_labels = bind_words_field(call, top, "value_labels")};
    column.code = bind_values_field(L, top, "codes", column.value_labels.count);
    bool valid = column.name && column.value && (column.code || column.value_labels.count == 0);
    for (size_t i = 0; valid && column.type == PL_TYPE_TEXT && i < rows; i++)
        valid = isnan(column.value[i]) || (column.value[i] >= 1 && column.value[i] <= (double)column.levels.count);
    for (size_t k = 0; valid && k < column.value_labels.count; k++)
        valid = fabs(column.code[k]) <= INT32_MAX || pl_missing_letter(column.code[k]);
    luaL_argcheck(L, valid, 2, "a column lacks a name or values, or a code is out of range");
    return column;
}

static int write_table(lua_State *L) {
    lua_settop(L, 4);
    pl_target target = bind_target(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    pl_export table = {.count = lua_rawlen(L, 2), .rows = bind_size(L, 3)};
    luaL_argcheck(L, table.count > 0, 2, "there are no columns");
    const char *delimiter = luaL_optstring(L, 4, NULL);
    bind_call *call = bind_begin(L, "Writing", 1);
    pl_export_column *columns = BIND_NEW(call, pl_export_column, table.count);
    for (size_t j = 0; j < table.count; j++) {
        lua_rawgeti(L, 2, (lua_Integer)j + 1);
        columns[j] = column_at_top(call, table.rows);
        lua_pop(L, 1);
    }
    table.column = columns;
    bind_check(call, delimiter ? pl_export_delimited(&call->context, &target, &table, *delimiter)
                               : pl_export_stata(&call->context, &target, &table));
    return 0;
}

static int lettered_missing(lua_State *L) {
    lua_pushnumber(L, pl_lettered_missing(*luaL_checkstring(L, 1)));
    return 1;
}

const luaL_Reg bind_export[] = {{"lettered_missing", lettered_missing}, {"write_table", write_table}, {NULL, NULL}};
