/* The module plateau.host, described in types/host.lua. */
#include "cli/cli.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static int stream_argument(lua_State *L) {
    return luaL_checkoption(L, 1, NULL, (const char *const[]){"stdin", "stdout", "stderr", NULL});
}

static int is_terminal(lua_State *L) {
    lua_pushboolean(L, isatty(stream_argument(L)));
    return 1;
}

static int width(lua_State *L) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return 0;
    lua_pushinteger(L, size.ws_col);
    return 1;
}

static int files(lua_State *L) {
    const char *pattern = luaL_checkstring(L, 1);
    lua_newtable(L);
    glob_t found;
    if (glob(pattern, GLOB_MARK, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            lua_pushstring(L, found.gl_pathv[i]);
            lua_seti(L, -2, (lua_Integer)i + 1);
        }
    }
    globfree(&found);
    return 1;
}

static int change_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    return luaL_fileresult(L, chdir(path) == 0, path);
}

static int folder(lua_State *L) {
    char path[PATH_MAX];
    if (!getcwd(path, sizeof path))
        return luaL_fileresult(L, false, NULL);
    lua_pushstring(L, path);
    return 1;
}

/* No loop in Lua could do this: Ctrl-C may strike between two of its protected calls. */
static int outlast_interrupts(lua_State *L) {
    for (;;) {
        lua_settop(L, 1);
        lua_pushvalue(L, 1);
        if (lua_pcall(L, 0, 0, 0) == LUA_OK)
            return 0;
        if (!lua_isstring(L, -1) || strcmp(lua_tostring(L, -1), CLI_INTERRUPTED) != 0)
            return lua_error(L);
    }
}

int luaopen_plateau_host(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"is_terminal", is_terminal},     {"width", width},   {"files", files},
        {"change_folder", change_folder}, {"folder", folder}, {"outlast_interrupts", outlast_interrupts},
        {"editor", cli_new_editor},       {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

/* As the shell found it. A name with a slash is its path, and any other is sought on the PATH. */
void cli_push_executable(lua_State *L, const char *name) {
    const char *folders = strchr(name, '/') ? NULL : getenv("PATH");
    char tried[PATH_MAX], found[PATH_MAX];
    while (folders) {
        size_t length = strcspn(folders, ":");
        snprintf(tried, sizeof tried, "%.*s%s%s", (int)length, folders, length > 0 ? "/" : "", name);
        struct stat about;
        if (access(tried, X_OK) == 0 && stat(tried, &about) == 0 && S_ISREG(about.st_mode)) {
            name = tried;
            break;
        }
        folders = folders[length] ? folders + length + 1 : NULL;
    }
    lua_pushstring(L, realpath(name, found) ? found : name);
}
