/* What Lua's own library lacks for files and folders. */
#include "bind/tables.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

static int file_kind(lua_State *L) {
    struct stat about;
    if (stat(luaL_checkstring(L, 1), &about) != 0)
        return 0;
    lua_pushstring(L, S_ISREG(about.st_mode) ? "file" : S_ISDIR(about.st_mode) ? "folder" : "other");
    return 1;
}

static int make_folder(lua_State *L) {
    return luaL_fileresult(L, mkdir(luaL_checkstring(L, 1), 0777) == 0, NULL);
}

static int list_folder(lua_State *L) {
    lua_settop(L, 1);
    const char *path = luaL_checkstring(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_table names = {.arena = &call->arena, .width = 1};
    DIR *folder = opendir(path);
    if (!folder)
        return luaL_fileresult(L, false, NULL);
    for (const struct dirent *entry; !call->arena.failed && (entry = readdir(folder));) {
        double *cell =
            strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 ? pl_table_add_row(&names) : NULL;
        if (cell)
            pl_table_set_text(&names, cell, entry->d_name, strlen(entry->d_name));
    }
    closedir(folder);
    bind_check(call, call->arena.failed ? pl_out_of_memory(&call->context) : PL_OK);
    lua_createtable(L, (int)names.rows, 0);
    for (size_t i = 0; i < names.rows; i++) {
        lua_pushstring(L, pl_table_text(&names, names.row[i][0]));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int write_file(lua_State *L) {
    lua_settop(L, 2);
    pl_target target = bind_target(L, 1);
    size_t size;
    const char *content = luaL_checklstring(L, 2, &size);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_output output;
    bind_check(call, pl_output_open(&call->context, &target, &output));
    pl_output_write(&output, content, size);
    bind_check(call, pl_output_close(&output, PL_OK));
    return 0;
}

const luaL_Reg bind_files[] = {{"file_kind", file_kind},
                               {"make_folder", make_folder},
                               {"list_folder", list_folder},
                               {"write_file", write_file},
                               {NULL, NULL}};
