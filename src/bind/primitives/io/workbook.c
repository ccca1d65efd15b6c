/* Reading Excel workbooks. */
#include "plateau/workbook.h"
#include "bind/tables.h"

static pl_source workbook_at(lua_State *L, int index) {
    pl_source source = bind_source(L, index);
    luaL_argcheck(L, source.content.bytes, index, "the source has no content");
    return source;
}

static const char *part_field(lua_State *L, int index) {
    const char *part = bind_string_field(L, index, "part");
    luaL_argcheck(L, part, index, "a part is needed");
    return part;
}

static int workbook_elements(lua_State *L) {
    lua_settop(L, 2);
    pl_source source = workbook_at(L, 1);
    const char *part = part_field(L, 2);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_words wanted = bind_words_field(call, 2, "names");
    pl_element *elements;
    size_t count;
    bind_check(call, pl_workbook_elements(&call->context, &call->arena, &source, part, wanted, &elements, &count));
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_newtable(L);
        for (size_t k = 0; k < elements[i].count; k++)
            bind_set_string(L, elements[i].attribute[2 * k], elements[i].attribute[2 * k + 1]);
        bind_set_string(L, "tag", elements[i].name);
        bind_set_string(L, "parent", elements[i].parent);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int workbook_sheet(lua_State *L) {
    lua_settop(L, 3);
    pl_source source = workbook_at(L, 1);
    const bind_vector *styles = bind_check_vector(L, 3);
    pl_sheet sheet = {.part = part_field(L, 2),
                      .strings_part = bind_string_field(L, 2, "strings_part"),
                      .style_count = styles->length,
                      .style = styles->value,
                      .from_1904 = bind_boolean_field(L, 2, "from_1904"),
                      .mark = bind_boolean_field(L, 2, "decimal_comma") ? ',' : '.'};
    bind_call *call = bind_begin(L, "Reading", 1);
    pl_bytes text;
    size_t merged;
    bind_check(call, pl_workbook_sheet(&call->context, &call->arena, &source, &sheet, &text, &merged));
    lua_pushlstring(L, text.bytes, text.size);
    lua_pushinteger(L, (lua_Integer)merged);
    return 2;
}

static int sheet_number(lua_State *L) {
    double value = luaL_checknumber(L, 1), style = luaL_checknumber(L, 2);
    pl_sheet sheet = {.style_count = 1,
                      .style = &style,
                      .from_1904 = bind_boolean_field(L, 3, "from_1904"),
                      .mark = bind_boolean_field(L, 3, "decimal_comma") ? ',' : '.'};
    char field[PL_SHEET_FIELD_SIZE] = "";
    if (value == value)
        pl_sheet_number(&sheet, value, 0, field);
    lua_pushstring(L, field);
    return 1;
}

static int xls_texts(lua_State *L) {
    enum { COLUMNS = 256 };
    lua_settop(L, 1);
    pl_source source = workbook_at(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_xls_text *texts;
    size_t count;
    bind_check(call, pl_xls_texts(&call->context, &call->arena, &source, &texts, &count));
    lua_newtable(L);
    for (const pl_xls_text *found = texts; found && found < texts + count; found++) {
        if (lua_rawgeti(L, -1, (lua_Integer)found->sheet + 1) == LUA_TNIL) {
            lua_pop(L, 1);
            lua_newtable(L);
            lua_pushvalue(L, -1);
            lua_rawseti(L, -3, (lua_Integer)found->sheet + 1);
        }
        lua_pushstring(L, found->text);
        if (found->row == SIZE_MAX)
            lua_setfield(L, -2, "name");
        else
            lua_rawseti(L, -2, (lua_Integer)found->row * COLUMNS + (lua_Integer)found->column);
        lua_pop(L, 1);
    }
    return 1;
}

const luaL_Reg bind_workbook[] = {{"workbook_elements", workbook_elements},
                                  {"workbook_sheet", workbook_sheet},
                                  {"sheet_number", sheet_number},
                                  {"xls_texts", xls_texts},
                                  {NULL, NULL}};
