/* Reading Stata, SPSS and SAS files. */
#include "plateau/statistical.h"
#include "bind/tables.h"

static void set_variables(lua_State *L, const pl_statistical *file) {
    lua_createtable(L, (int)file->table.width, 0);
    for (size_t j = 0; j < file->table.width; j++) {
        const pl_variable *variable = &file->variable[j];
        lua_createtable(L, 0, 4);
        bind_set_string(L, "name", variable->name);
        bind_set_string(L, "label", variable->label);
        bind_set_string(L, "format", variable->format);
        bind_set_string(L, "label_set", variable->label_set);
        lua_rawseti(L, -2, (lua_Integer)j + 1);
    }
    lua_setfield(L, -2, "variables");
}

/* Those of numbers, or those of lettered missing values. */
static void set_labels(lua_State *L, const char *name, const pl_statistical *file, bool lettered) {
    lua_newtable(L);
    for (size_t k = 0; k < file->label_count; k++) {
        if (lettered != (file->label[k].letter != 0))
            continue;
        luaL_getsubtable(L, -1, file->label[k].set);
        if (lettered)
            lua_pushlstring(L, &file->label[k].letter, 1);
        else
            lua_pushnumber(L, file->label[k].code);
        lua_pushstring(L, file->label[k].text);
        lua_rawset(L, -3);
        lua_pop(L, 1);
    }
    lua_setfield(L, -2, name);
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
    bind_push_table_columns(call, &file.table, file.type);
    lua_setfield(L, -2, "columns");
    set_variables(L, &file);
    set_labels(L, "label_sets", &file, false);
    set_labels(L, "missing_label_sets", &file, true);
    bind_set_integer(L, "deleted", file.deleted);
    bind_set_integer(L, "declared_missing", file.declared_missing);
    return 1;
}

const luaL_Reg bind_statistical[] = {{"read_statistical", read_statistical}, {NULL, NULL}};
