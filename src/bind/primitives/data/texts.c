/* Arrays of texts, such as the levels of a column. */
#include "base/simd.h"
#include "base/sizes.h"
#include "bind/positions.h"

#include <math.h>
#include <regex.h>

enum { BLOCK = 128, TWO_LINES = 128 };

/* The strings stay alive in their array. They lie all over the heap, so a block's are all fetched before any is read.
 */
static void read_texts(lua_State *L, int index, size_t first, size_t count, pl_text *texts) {
    luaL_checkstack(L, BLOCK, "not enough memory");
    int top = lua_gettop(L);
    for (size_t done = 0; done < count; done += BLOCK) {
        int length = (int)pl_smaller(BLOCK, count - done);
        for (int i = 1; i <= length; i++) {
            luaL_argcheck(L, lua_rawgeti(L, index, (lua_Integer)(first + done) + i) == LUA_TSTRING, index,
                          "an element is not text");
            pl_prefetch(lua_topointer(L, top + i), TWO_LINES);
        }
        for (int i = 1; i <= length; i++, texts++)
            texts->bytes = lua_tolstring(L, top + i, &texts->length);
        lua_settop(L, top);
    }
}

static size_t array_length(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    return lua_rawlen(L, index);
}

static uint32_t *sorted_positions(lua_State *L, size_t count, bind_call *call) {
    pl_text *texts = BIND_NEW(call, pl_text, count);
    uint32_t *order = BIND_NEW(call, uint32_t, count);
    read_texts(L, 1, 0, count, texts);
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

/* The bytes from a start, counted from 1 or back from the end. */
typedef struct {
    lua_Integer start;
    size_t length;
} cut;

static pl_text part_of(pl_text text, cut wanted) {
    lua_Integer size = (lua_Integer)text.length, skipped = wanted.start < 0 ? size + wanted.start : wanted.start - 1;
    skipped = skipped < 0 || skipped > size ? size : skipped;
    return (pl_text){text.bytes + skipped, pl_smaller(wanted.length, (size_t)(size - skipped))};
}

/* Adds an array's texts, or their parts, to a set. `numbers` may be NULL; an empty text's is missing. */
static void intern(bind_call *call, int index, const cut *wanted, pl_text_set *set, double *numbers) {
    size_t count = array_length(call->L, index);
    for (size_t first = 0; first < count; first += BLOCK) {
        size_t length = pl_smaller(BLOCK, count - first);
        pl_text texts[BLOCK];
        uint32_t number[BLOCK];
        read_texts(call->L, index, first, length, texts);
        for (size_t i = 0; wanted && i < length; i++)
            texts[i] = part_of(texts[i], *wanted);
        if (!pl_text_set_add_all(&call->arena, set, length, texts, number))
            bind_check(call, pl_out_of_memory(&call->context));
        for (size_t i = 0; numbers && i < length; i++)
            numbers[first + i] = number[i] ? number[i] : NAN;
    }
}

static int intern_texts(lua_State *L) {
    lua_settop(L, 2);
    size_t more = array_length(L, 1), known = array_length(L, 2);
    bind_call *call = bind_begin(L, NULL, 1);
    pl_text_set set = {0};
    if (!pl_text_set_reserve(&call->arena, &set, known + BLOCK))
        bind_check(call, pl_out_of_memory(&call->context));
    intern(call, 2, NULL, &set, NULL);
    luaL_argcheck(L, set.count == known, 2, "the levels repeat, or one is empty");
    double *numbers = bind_push_unfilled(L, more);
    intern(call, 1, NULL, &set, numbers);
    if (set.count == known) {
        lua_pushvalue(L, 2);
        return 2;
    }
    lua_createtable(L, (int)set.count, 0);
    for (size_t i = 0, listed = 0; listed < set.count; i++)
        if (i < known || numbers[i - known] > (double)listed) {
            lua_rawgeti(L, i < known ? 2 : 1, (lua_Integer)(i < known ? i : i - known) + 1);
            lua_rawseti(L, -2, (lua_Integer)++listed);
        }
    return 2;
}

/* Only the distinct parts become strings, which is what costs time. */
static int intern_parts(lua_State *L) {
    lua_settop(L, 3);
    cut wanted = {luaL_checkinteger(L, 2), bind_size(L, 3)};
    bind_call *call = bind_begin(L, NULL, 1);
    pl_text_set set = {0};
    intern(call, 1, &wanted, &set, bind_push_unfilled(L, array_length(L, 1)));
    lua_createtable(L, (int)set.count, 0);
    for (size_t k = 0; k < set.count; k++) {
        lua_pushlstring(L, set.text[k].bytes, set.text[k].length);
        lua_rawseti(L, -2, (lua_Integer)k + 1);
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
    read_texts(L, 1, 0, count, texts);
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
