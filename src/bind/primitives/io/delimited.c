/* Reading delimited text. */
#include "plateau/delimited.h"
#include "bind/tables.h"
#include "plateau/decimal.h"

#include <string.h>

static int load_source(lua_State *L) {
    lua_settop(L, 2);
    pl_source source = bind_source(L, 1);
    size_t most = lua_isnil(L, 2) ? SIZE_MAX : bind_size(L, 2);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_bytes loaded;
    bind_check(call, pl_source_load(&call->context, &call->arena, &source, most, &loaded));
    lua_pushlstring(L, loaded.bytes, loaded.size);
    return 1;
}

static int recode_source(lua_State *L) {
    pl_source source = bind_source(L, 1);
    luaL_argcheck(L, source.content.bytes, 1, "the source has no content");
    const char *encoding = luaL_checkstring(L, 2);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_bytes recoded;
    bind_check(call, pl_source_recode(&call->context, &call->arena, &source, encoding, &recoded));
    lua_pushlstring(L, recoded.bytes, recoded.size);
    return 1;
}

static int read_decimal(lua_State *L) {
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    double value;
    if (!pl_decimal_read(text, length, *luaL_optstring(L, 2, "."), &value))
        return 0;
    lua_pushnumber(L, value);
    return 1;
}

static pl_dialect dialect_at(lua_State *L, int index) {
    const char *delimiter = bind_string_field(L, index, "delimiter");
    luaL_argcheck(L, delimiter && strlen(delimiter) == 1 && !strchr("\r\n\"", *delimiter), index, "bad delimiter");
    return (pl_dialect){*delimiter, bind_boolean_field(L, index, "plain_quotes"), bind_size_field(L, index, "skip", 0)};
}

static void push_record(lua_State *L, const pl_record *record) {
    lua_createtable(L, 0, 8);
    bind_set_integer(L, "line", record->line);
    bind_set_integer(L, "last_line", record->last_line);
    bind_set_integer(L, "width", record->width);
    bind_set_integer(L, "filled", record->filled);
    bind_set_integer(L, "extent", record->extent);
    bind_set_boolean(L, "quoted", record->quoted);
    bind_set_boolean(L, "misquoted", record->misquoted);
    bind_push_strings(L, record->kept, record->cell);
    lua_setfield(L, -2, "cells");
}

static int peek_records(lua_State *L) {
    pl_source source = bind_source(L, 1);
    pl_dialect dialect = dialect_at(L, 2);
    pl_peek_limits limits = {.records = bind_size_field(L, 2, "records", 1),
                             .bytes = bind_size_field(L, 2, "bytes", SIZE_MAX),
                             .cells = bind_size_field(L, 2, "cells", SIZE_MAX),
                             .until = bind_string_field(L, 2, "ending")};
    bind_call *call = bind_begin(L, NULL, 1);
    pl_record *records;
    size_t count;
    bind_check(call, pl_delimited_peek(&call->context, &call->arena, &source, &dialect, &limits, &records, &count));
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_record(L, &records[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void assign_role(bind_call *call, int index, const char *name, size_t width, pl_cell_role *roles,
                        pl_cell_role role) {
    size_t count = 0;
    const size_t *columns = bind_field(call->L, index, name) ? bind_indices(call, -1, width, &count) : NULL;
    for (size_t k = 0; k < count; k++)
        roles[columns[k]] = role;
    lua_pop(call->L, 1);
}

static pl_delimited_layout layout_at(bind_call *call, int index) {
    lua_State *L = call->L;
    const char *mark = bind_string_field(L, index, "mark");
    pl_delimited_layout layout = {.dialect = dialect_at(L, index),
                                  .mark = *(mark ? mark : "."),
                                  .width = bind_size_field(L, index, "width", 0),
                                  .transposed = bind_boolean_field(L, index, "transposed"),
                                  .missing = bind_words_field(call, index, "missing"),
                                  .gaps = bind_words_field(call, index, "gaps"),
                                  .most_rows = bind_size_field(L, index, "rows", SIZE_MAX),
                                  .until = bind_string_field(L, index, "ending")};
    luaL_argcheck(L, layout.width > 0 && layout.width <= PL_MOST_COLUMNS + 1, index, "the width is out of range");
    const bind_vector *codes = bind_vector_field(L, index, "codes");
    layout.code_count = codes ? codes->length : 0;
    layout.code = codes ? codes->value : NULL;
    pl_cell_role *roles = BIND_NEW(call, pl_cell_role, layout.width);
    assign_role(call, index, "text", layout.width, roles, PL_CELLS_TEXT);
    assign_role(call, index, "ignored", layout.width, roles, PL_CELLS_IGNORED);
    layout.role = roles;
    return layout;
}

static void push_texts_of(lua_State *L, const pl_table *table, size_t column) {
    lua_createtable(L, (int)table->rows, 0);
    for (size_t i = 0; i < table->rows; i++) {
        uint64_t position = pl_text_position(pl_table_row(table, i)[column]);
        lua_pushstring(L, position < table->texts.count ? table->texts.text[position].bytes : "");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

/* Sets `columns` from the typed cells of each row, and `texts` from its text cells. */
static void set_transposed(bind_call *call, const pl_delimited_layout *layout, const pl_delimited *result) {
    lua_State *L = call->L;
    size_t *typed = BIND_NEW(call, size_t, layout->width), count = 0;
    lua_newtable(L);
    for (size_t j = 0; j < layout->width; j++) {
        if (layout->role[j] == PL_CELLS_TYPED)
            typed[count++] = j;
        if (layout->role[j] == PL_CELLS_TEXT) {
            push_texts_of(L, &result->table, j);
            lua_rawseti(L, -2, (lua_Integer)j + 1);
        }
    }
    lua_setfield(L, -2, "texts");
    bind_push_table_rows(call, &result->table, result->type, count, typed);
    lua_setfield(L, -2, "columns");
}

static void set_marked(bind_call *call, const char *name, size_t count, const unsigned char *typing, int mark) {
    bool *marked = BIND_NEW(call, bool, count);
    for (size_t v = 0; v < count; v++)
        marked[v] = typing[v] & mark;
    bind_push_marked(call->L, count, marked);
    lua_setfield(call->L, -2, name);
}

static int read_delimited(lua_State *L) {
    lua_settop(L, 2);
    pl_source source = bind_source(L, 1);
    bind_call *call = bind_begin(L, "Reading", 1);
    pl_delimited_layout layout = layout_at(call, 2);
    pl_delimited result;
    bind_check(call, pl_delimited_read(&call->context, &call->arena, &source, &layout, &result));
    lua_newtable(L);
    if (layout.transposed) {
        set_transposed(call, &layout, &result);
    } else {
        bind_push_table_columns(call, &result.table, result.type);
        lua_setfield(L, -2, "columns");
    }
    size_t variables = layout.transposed ? result.table.rows : layout.width;
    set_marked(call, "padded", variables, result.typing, PL_PADDED);
    set_marked(call, "uneven", variables, result.typing, PL_UNEVEN);
    set_marked(call, "guarded", variables, result.typing, PL_GUARDED);
    double *rows = bind_set_new_vector(L, "jump_rows", result.jumps);
    double *lines = bind_set_new_vector(L, "jump_lines", result.jumps);
    for (size_t k = 0; k < result.jumps; k++) {
        rows[k] = (double)result.jump[k].row + 1;
        lines[k] = (double)result.jump[k].line;
    }
    bind_set_integer(L, "rows", result.table.rows);
    bind_set_integer(L, "comments", result.comments);
    bind_set_boolean(L, "unfinished", result.unfinished);
    return 1;
}

const luaL_Reg bind_delimited[] = {{"load_source", load_source},       {"recode_source", recode_source},
                                   {"read_decimal", read_decimal},     {"peek_records", peek_records},
                                   {"read_delimited", read_delimited}, {NULL, NULL}};
