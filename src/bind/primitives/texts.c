#include "base/sizes.h"
#include "bind/bind.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t length, position;
} placed_text;

static int by_bytes(const void *first, const void *second) {
    const placed_text *a = first, *b = second;
    int order = memcmp(a->text, b->text, pl_smaller(a->length, b->length));
    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

static int text_order(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = lua_rawlen(L, 1);
    bind_call *call = bind_begin(L, NULL, 1);
    placed_text *texts = BIND_NEW(call, placed_text, count);
    for (size_t i = 0; i < count; i++) {
        luaL_argcheck(L, lua_rawgeti(L, 1, (lua_Integer)i + 1) == LUA_TSTRING, 1, "an element is not text");
        texts[i].text = lua_tolstring(L, -1, &texts[i].length);
        texts[i].position = i;
        lua_pop(L, 1);
    }
    qsort(texts, count, sizeof *texts, by_bytes);
    size_t *order = BIND_NEW(call, size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = texts[i].position;
    bind_push_indices(L, count, order);
    return 1;
}

const luaL_Reg bind_texts[] = {{"text_order", text_order}, {NULL, NULL}};
