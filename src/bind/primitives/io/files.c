/* What Lua's own library lacks for files and folders. */
#include "bind/tables.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int file_kind(lua_State *L) {
    struct stat about;
    if (stat(luaL_checkstring(L, 1), &about) != 0)
        return 0;
    lua_pushstring(L, S_ISREG(about.st_mode) ? "file" : S_ISDIR(about.st_mode) ? "folder" : "other");
    return 1;
}

static int file_identity(lua_State *L) {
    struct stat about;
    if (stat(luaL_checkstring(L, 1), &about) != 0)
        return 0;
    lua_pushfstring(L, "%I:%I", (lua_Integer)about.st_dev, (lua_Integer)about.st_ino);
    return 1;
}

static int file_privacy(lua_State *L) {
    struct stat about;
    if (stat(luaL_checkstring(L, 1), &about) != 0 || !S_ISREG(about.st_mode))
        return 0;
    pl_privacy privacy = pl_privacy_of(&about);
    lua_newtable(L);
    bind_set_integer(L, "barred", privacy.barred);
    if (privacy.one_group)
        bind_set_integer(L, "group", privacy.group);
    return 1;
}

static int restrict_file(lua_State *L) {
    pl_target target = bind_target(L, 1);
    int descriptor = open(target.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0) {
        pl_restrict(descriptor, target.privacy);
        close(descriptor);
    }
    return 0;
}

static int temporary_file(lua_State *L) {
    const char *folder = getenv("TMPDIR");
    folder = folder && folder[0] ? folder : "/tmp";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/plateau-XXXXXX", folder);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        lua_pushfstring(L, "cannot make a temporary file in %s: %s; check TMPDIR", folder, strerror(errno));
        return lua_error(L);
    }
    close(descriptor);
    lua_pushstring(L, path);
    return 1;
}

static int make_folder(lua_State *L) {
    return luaL_fileresult(L, mkdir(luaL_checkstring(L, 1), 0777) == 0, NULL);
}

static int list_folder(lua_State *L) {
    lua_settop(L, 1);
    const char *path = luaL_checkstring(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_table store = {.arena = &call->arena};
    const char **names = NULL;
    size_t count = 0;
    DIR *folder = opendir(path);
    if (!folder)
        return luaL_fileresult(L, false, NULL);
    for (const struct dirent *entry; !call->arena.failed && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            (names = pl_room_for_one(&call->arena, names, count, sizeof *names)))
            names[count++] = pl_table_copy(&store, entry->d_name, strlen(entry->d_name));
    closedir(folder);
    bind_check(call, call->arena.failed ? pl_out_of_memory(&call->context) : PL_OK);
    bind_push_strings(L, count, names);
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

const luaL_Reg bind_files[] = {
    {"file_kind", file_kind},         {"file_identity", file_identity},   {"file_privacy", file_privacy},
    {"restrict_file", restrict_file}, {"temporary_file", temporary_file}, {"make_folder", make_folder},
    {"list_folder", list_folder},     {"write_file", write_file},         {NULL, NULL}};
