/* Runs the Lua target that FUZZ_TARGET names under libFuzzer. A target returns a table:
 *
 *     seeds            an array of inputs to start from
 *     prepare(input)   optional; turns an input into what run gets
 *     run(input, path) uses it; the file at path holds the same bytes
 *
 * An error for users is a right answer. One with a source position is a fault, as are crashes, leaks and hangs. Lua's
 * lines count as coverage beside C's. */
#include "bind/bind.h"

#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COUNTERS = 1 << 16, TARGET = 1 };

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t lines_reached[COUNTERS];
static lua_State *state;
static int file;

static void count_line(lua_State *L, lua_Debug *place) {
    static size_t previous;
    size_t line = (size_t)place->currentline;
    (void)L;
    lines_reached[(previous * 613 + line) % COUNTERS] = 1; /* a pair of lines nearly always identifies its file */
    previous = line;
}

static void fail(lua_State *L) {
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}

static int judge_error(lua_State *L) {
    const char *message = lua_tostring(L, 1), *position = message ? strstr(message, ".lua:") : NULL;
    if (!message || (position && (strncmp(message, "lua/plateau/", 12) == 0 || strncmp(message, "tests/", 6) == 0))) {
        luaL_traceback(L, L, message, 1);
        fail(L);
    }
    return 1;
}

static void write_seeds(lua_State *L, const char *folder) {
    lua_getfield(L, TARGET, "seeds");
    for (lua_Integer k = 1; lua_geti(L, -1, k) == LUA_TSTRING; k++) {
        FILE *seed = fopen(lua_pushfstring(L, "%s/seed-%I", folder, k), "wb");
        if (!seed || fwrite(lua_tostring(L, -2), 1, lua_rawlen(L, -2), seed) != lua_rawlen(L, -2) || fclose(seed) != 0)
            fail(L);
        lua_pop(L, 2);
    }
    lua_settop(L, TARGET);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    lua_State *L = state = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "plateau.core", luaopen_plateau_core, false);
    lua_pop(L, 1);
    if (luaL_dostring(L, "package.path = 'lua/?.lua;lua/?/init.lua;?.lua;?/init.lua;' .. package.path\n"
                         "return dofile('tests/fuzz/targets/' .. os.getenv 'FUZZ_TARGET' .. '.lua')"))
        fail(L);
    const char *corpus = getenv("FUZZ_CORPUS");
    if (corpus)
        write_seeds(L, corpus);
    file = memfd_create("input", 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    lua_State *L = state;
    lua_pushcfunction(L, judge_error);
    lua_getfield(L, TARGET, "run");
    bool prepares = lua_getfield(L, TARGET, "prepare") == LUA_TFUNCTION;
    lua_pop(L, !prepares);
    lua_pushlstring(L, (const char *)data, size);
    if (prepares && lua_pcall(L, 1, 1, 0) != LUA_OK)
        fail(L);
    const char *input = luaL_checklstring(L, -1, &size);
    if (ftruncate(file, 0) != 0 || pwrite(file, input, size, 0) != (ssize_t)size)
        abort();
    lua_pushfstring(L, "/proc/self/fd/%d", file);
    lua_sethook(L, count_line, LUA_MASKLINE, 0);
    lua_pcall(L, 2, 0, TARGET + 1);
    lua_sethook(L, NULL, 0, 0);
    lua_settop(L, TARGET);
    return 0;
}
