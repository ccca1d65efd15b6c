/* Reading Stata, SPSS and SAS files. */
#include "plateau/statistical.h"
#include "bind/tables.h"

static void set_variables(lua_State *L, const pl_statistical *file) {
    lua_createtable(L, (int)file->table.width, 0);
    for (size_t j = 0; j < file->table.width; j++) {
        const pl_variable *variable = &file->variable[j];
        lua_createtable(L, 0, 4);
        bind_set_string(L, "name", variable->name);
        bind_set_string(L, "type", variable->is_text ? "text" : "number");
        bind_set_string(L, "label", variable->label);
        bind_set_string(L, "format", variable->format);
        bind_set_string(L, "label_set", variable->label_set);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
    lua_setfield(L, -2, "variables");
}

static void set_labels(lua_State *L, const pl_statistical *file) {
    lua_newtable(L);
    for (size_t k = 0; k < file->label_count; k++) {
        luaL_getsubtable(L, -1, file->label[k].set);
        lua_pushnumber(L, file->label[k].code);
        lua_pushstring(L, file->label[k].text);
        lua_rawset(L, -3);
        lua_pop(L, 1);
    }
    lua_setfield(L, -2, "label_sets");
}

static int read_statistical(lua_State *L) {
    static const char *const kinds[] = {"dta", "sav", "sas7bdat", "xpt", "sas7bcat", NULL};
    lua_settop(L, 3);
    pl_source source = bind_source(L, 1);
    pl_statistical_kind kind = (pl_statistical_kind)luaL_checkoption(L, 2, NULL, kinds);
    const char *encoding = luaL_optstring(L, 3, NULL);
    bind_call *call = bind_begin(L, "Reading", 1);
    pl_statistical file;
    bind_check(call, pl_statistical_read(&call->context, &call->arena, &source, kind, encoding, &file));
    lua_newtable(L);
    bind_push_table_columns(call, &file.table);
    lua_setfield(L, -2, "columns");
    set_variables(L, &file);
    set_labels(L, &file);
    bind_set_integer(L, "declared_missing", file.declared_missing);
    return 1;
}

const luaL_Reg bind_statistical[] = {{"read_statistical", read_statistical}, {NULL, NULL}};
