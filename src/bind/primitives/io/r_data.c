/* Reading R's files. */
#include "plateau/r_data.h"
#include "bind/tables.h"

/* A matrix gives a vector for each of its columns. */
static void set_numbers(bind_call *call, const pl_r_part *part, double rows) {
    size_t length = rows >= 1 && rows <= (double)part->length ? (size_t)rows : part->length;
    size_t count = length > 0 ? part->length / length : 1;
    double **columns = bind_push_columns(call, count, length);
    for (size_t j = 0; j < count && length > 0; j++)
        memcpy(columns[j], part->number + j * length, length * sizeof(double));
    lua_setfield(call->L, -2, "columns");
}

static void set_texts(lua_State *L, const pl_r_part *part) {
    bind_push_strings(L, part->length, part->text);
    lua_setfield(L, -2, "texts");
}

static int read_r_data(lua_State *L) {
    static const char *const kinds[] = {"object",          "numbers", "days",     "seconds",
                                        "texts",           "unknown", "levels",   "dimensions",
                                        "dimension_names", "names",   "row_names"};
    lua_settop(L, 1);
    pl_source source = bind_source(L, 1);
    bind_call *call = bind_begin(L, "Reading", 1);
    pl_r_part *parts;
    size_t count;
    bind_check(call, pl_r_data_read(&call->context, &call->arena, &source, &parts, &count));
    lua_createtable(L, (int)count, 0);
    double rows = 0;
    for (size_t k = 0; k < count; k++) {
        lua_createtable(L, 0, 2);
        bind_set_string(L, "kind", kinds[parts[k].kind]);
        if (parts[k].number)
            set_numbers(call, &parts[k], parts[k].kind == PL_R_DIMENSIONS ? 0 : rows);
        else
            set_texts(L, &parts[k]);
        if (parts[k].kind != PL_R_DIMENSION_NAMES)
            rows = parts[k].kind == PL_R_DIMENSIONS && parts[k].length == 2 && parts[k].number ? parts[k].number[0] : 0;
        lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    return 1;
}

static int transpose(lua_State *L) {
    lua_settop(L, 2);
    size_t rows = bind_size(L, 2);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_columns columns = bind_columns(call, 1, rows);
    double **turned = bind_push_columns(call, rows, columns.count);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns.count; j++)
            turned[i][j] = columns.column[j][i];
    return 1;
}

const luaL_Reg bind_r_data[] = {{"read_r_data", read_r_data}, {"transpose", transpose}, {NULL, NULL}};
