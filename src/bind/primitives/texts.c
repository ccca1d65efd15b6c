/* Arrays of texts, such as the levels of a column. */
#include "base/sizes.h"
#include "bind/positions.h"

#include <regex.h>

enum { AHEAD = 32 };

/* The strings stay alive in their array. */
static void read_texts(lua_State *L, int index, size_t count, pl_text *texts) {
    for (size_t i = 0; i < count; i++) {
        /* Strings lie all over the heap, and only their addresses can be had without waiting for them. */
        lua_rawgeti(L, index, (lua_Integer)i + AHEAD);
        __builtin_prefetch(lua_topointer(L, -1));
        luaL_argcheck(L, lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING, index, "an element is not text");
        texts[i].bytes = lua_tolstring(L, -1, &texts[i].length);
        lua_pop(L, 2);
    }
}

static size_t array_length(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    return lua_rawlen(L, index);
}

static uint32_t *sorted_positions(lua_State *L, size_t count, bind_call *call) {
    pl_text *texts = BIND_NEW(call, pl_text, count);
    uint32_t *order = BIND_NEW(call, uint32_t, count);
    read_texts(L, 1, count, texts);
    bind_check(call, pl_order_texts(&call->context, count, texts, order, NULL));
    return order;
}

static int text_order(lua_State *L) {
    size_t count = array_length(L, 1);
    const uint32_t *order = sorted_positions(L, count, bind_begin(L, NULL, 1));
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushinteger(L, order[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int text_ranks(lua_State *L) {
    size_t count = array_length(L, 1);
    const uint32_t *order = sorted_positions(L, count, bind_begin(L, NULL, 1));
    double *rank = bind_push_unfilled(L, count);
    for (size_t i = 0; i < count; i++)
        rank[order[i] - 1] = (double)i + 1;
    return 1;
}

static int intern_texts(lua_State *L) {
    lua_settop(L, 2);
    size_t more = array_length(L, 1), known = array_length(L, 2), count;
    bind_call *call = bind_begin(L, NULL, 1);
    pl_text *texts = BIND_NEW(call, pl_text, known + more);
    uint32_t *code = BIND_NEW(call, uint32_t, known + more);
    read_texts(L, 2, known, texts);
    read_texts(L, 1, more, texts + known);
    bind_check(call, pl_group_texts(&call->context, known + more, texts, code, &count));
    luaL_argcheck(L, known == 0 || code[known - 1] == known, 2, "the levels repeat, or one is empty");
    bind_push_positions(L, more, code + known);
    if (count == known) {
        lua_pushvalue(L, 2);
        return 2;
    }
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0, listed = 0; listed < count; i++)
        if (code[i] > listed) {
            lua_rawgeti(L, i < known ? 2 : 1, (lua_Integer)(i < known ? i : i - known) + 1);
            lua_rawseti(L, -2, (lua_Integer)++listed);
        }
    return 2;
}

/* Only the distinct parts become strings, which is what costs time. */
static int intern_parts(lua_State *L) {
    lua_settop(L, 3);
    size_t count = array_length(L, 1), length = bind_size(L, 3), distinct;
    lua_Integer start = luaL_checkinteger(L, 2);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_text *parts = BIND_NEW(call, pl_text, count);
    uint32_t *code = BIND_NEW(call, uint32_t, count);
    read_texts(L, 1, count, parts);
    for (size_t i = 0; i < count; i++) {
        lua_Integer size = (lua_Integer)parts[i].length, skipped = start < 0 ? size + start : start - 1;
        skipped = skipped < 0 || skipped > size ? size : skipped;
        parts[i].bytes += skipped;
        parts[i].length = pl_smaller(length, (size_t)(size - skipped));
    }
    bind_check(call, pl_group_texts(&call->context, count, parts, code, &distinct));
    bind_push_positions(L, count, code);
    lua_createtable(L, (int)distinct, 0);
    for (size_t i = 0, listed = 0; listed < distinct; i++)
        if (code[i] > listed) {
            lua_pushlstring(L, parts[i].bytes, parts[i].length);
            lua_rawseti(L, -2, (lua_Integer)++listed);
        }
    return 2;
}

static int find_pattern(lua_State *L) {
    enum { PARTS = 10 };
    lua_settop(L, 3);
    size_t count = array_length(L, 1), part = bind_size(L, 3);
    const char *pattern = luaL_checkstring(L, 2);
    luaL_argcheck(L, part < PARTS, 3, "a pattern has nine parts");
    bind_call *call = bind_begin(L, NULL, 1);
    pl_text *texts = BIND_NEW(call, pl_text, count);
    read_texts(L, 1, count, texts);
    double *first = bind_push_vector(L, count), *last = bind_push_vector(L, count);
    regex_t compiled;
    int problem = regcomp(&compiled, pattern, REG_EXTENDED);
    if (problem) {
        char cause[128];
        regerror(problem, &compiled, cause, sizeof cause);
        bind_check(call, pl_fail(&call->context, PL_BAD_INPUT, "the regular expression is not valid: %s", cause));
    }
    pl_status status = PL_OK;
    for (size_t i = 0; i < count && status == PL_OK; i++) {
        regmatch_t found[PARTS];
        if (regexec(&compiled, texts[i].bytes, part + 1, found, 0) == 0) {
            first[i] = found[part].rm_so + 1;
            last[i] = found[part].rm_eo < 0 ? 0 : found[part].rm_eo;
        }
        status = pl_progress(&call->context, 0);
    }
    regfree(&compiled);
    bind_check(call, status);
    return 2;
}

const luaL_Reg bind_texts[] = {{"text_order", text_order},     {"text_ranks", text_ranks},
                               {"intern_texts", intern_texts}, {"intern_parts", intern_parts},
                               {"find_pattern", find_pattern}, {NULL, NULL}};
