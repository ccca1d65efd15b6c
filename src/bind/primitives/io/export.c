/* Writing tables. */
#include "plateau/export.h"
#include "bind/tables.h"
#include "plateau/documents.h"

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

static pl_export table_at(bind_call *call, int index, size_t rows) {
    lua_State *L = call->L;
    pl_export table = {.count = lua_istable(L, index) ? lua_rawlen(L, index) : 0, .rows = rows};
    pl_export_column *columns = BIND_NEW(call, pl_export_column, table.count);
    for (size_t j = 0; j < table.count; j++) {
        lua_rawgeti(L, index, (lua_Integer)j + 1);
        columns[j] = column_at_top(call, rows);
        lua_pop(L, 1);
    }
    table.column = columns;
    return table;
}

static int write_table(lua_State *L) {
    lua_settop(L, 4);
    pl_target target = bind_target(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    luaL_argcheck(L, lua_rawlen(L, 2) > 0, 2, "there are no columns");
    const char *delimiter = luaL_optstring(L, 4, NULL);
    bind_call *call = bind_begin(L, "Writing", 1);
    pl_export table = table_at(call, 2, bind_size(L, 3));
    bind_check(call, delimiter ? pl_export_delimited(&call->context, &target, &table, *delimiter)
                               : pl_export_stata(&call->context, &target, &table));
    return 0;
}

static pl_sheet_cell cell_at_top(lua_State *L) {
    static const char *const sides[] = {"left", "center", "right", NULL};
    int top = lua_gettop(L);
    return (pl_sheet_cell){.row = bind_size_field(L, top, "row", 1) - 1,
                           .column = bind_size_field(L, top, "column", 1) - 1,
                           .span = bind_size_field(L, top, "span", 1),
                           .text = bind_string_field(L, top, "text"),
                           .number = bind_number_field(L, top, "number", 0),
                           .format = bind_string_field(L, top, "format"),
                           .height = bind_number_field(L, top, "height", 0),
                           .side = (pl_side)bind_choice_field(L, top, "side", sides),
                           .indent = bind_size_field(L, top, "indent", 0),
                           .bold = bind_boolean_field(L, top, "bold"),
                           .rule_above = bind_boolean_field(L, top, "rule_above"),
                           .rule_below = bind_boolean_field(L, top, "rule_below")};
}

static pl_new_sheet sheet_at_top(bind_call *call) {
    lua_State *L = call->L;
    int top = lua_gettop(L);
    pl_new_sheet sheet = {.name = bind_string_field(L, top, "name")};
    bind_field(L, top, "widths");
    const bind_vector *widths = bind_check_vector(L, -1);
    sheet.columns = widths->length;
    sheet.width = widths->value;
    bind_field(L, top, "columns");
    sheet.data = table_at(call, lua_gettop(L), bind_size_field(L, top, "rows", 0));
    luaL_argcheck(L, bind_field(L, top, "cells") == LUA_TTABLE && sheet.name, 2, "a sheet lacks a name or cells");
    sheet.cells = lua_rawlen(L, -1);
    pl_sheet_cell *cells = BIND_NEW(call, pl_sheet_cell, sheet.cells);
    for (size_t k = 0; k < sheet.cells; k++) {
        lua_rawgeti(L, -1, (lua_Integer)k + 1);
        cells[k] = cell_at_top(L);
        lua_pop(L, 1);
    }
    sheet.cell = cells;
    lua_settop(L, top);
    return sheet;
}

static int write_workbook(lua_State *L) {
    lua_settop(L, 2);
    const char *path = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t count = lua_rawlen(L, 2);
    bind_call *call = bind_begin(L, "Writing", 1);
    pl_new_sheet *sheets = BIND_NEW(call, pl_new_sheet, count);
    for (size_t k = 0; k < count; k++) {
        lua_rawgeti(L, 2, (lua_Integer)k + 1);
        sheets[k] = sheet_at_top(call);
        lua_pop(L, 1);
    }
    bind_check(call, pl_write_workbook(&call->context, path, count, sheets));
    return 0;
}

static int zip(lua_State *L) {
    lua_settop(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_words names = bind_words_field(call, 1, "names"), contents = bind_words_field(call, 1, "contents");
    luaL_argcheck(L, names.count > 0 && names.count == contents.count, 1, "each name needs its content");
    char *bytes = NULL;
    size_t size = 0;
    bind_check(call, pl_zip(&call->context, &call->arena, names, contents, &bytes, &size));
    lua_pushlstring(L, bytes, size);
    return 1;
}

static int lettered_missing(lua_State *L) {
    lua_pushnumber(L, pl_lettered_missing(*luaL_checkstring(L, 1)));
    return 1;
}

const luaL_Reg bind_export[] = {{"lettered_missing", lettered_missing},
                                {"write_table", write_table},
                                {"write_workbook", write_workbook},
                                {"zip", zip},
                                {NULL, NULL}};
