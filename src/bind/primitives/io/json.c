/* Lua values to and from JSON, through Jansson. */
#include "bind/bind.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OWNER "plateau.json"

/* JSON has no NaN or infinity, so they are written as {"$number": "nan"}, "inf" and "-inf". */
#define SPECIAL "$number"

enum { DEEPEST = 64 };

/* Frees Jansson's memory however the primitive ends. */
typedef struct {
    json_t *root;
    char *text;
} owner;

static int close_owner(lua_State *L) {
    owner *self = luaL_checkudata(L, 1, OWNER);
    json_decref(self->root);
    free(self->text);
    *self = (owner){0};
    return 0;
}

static owner *push_owner(lua_State *L) {
    owner *self = lua_newuserdatauv(L, sizeof *self, 0);
    *self = (owner){0};
    bind_set_class(L, OWNER, (const luaL_Reg[]){{"__close", close_owner}, {"__gc", close_owner}, {NULL, NULL}});
    lua_toclose(L, -1);
    return self;
}

static void descend(lua_State *L, int depth) {
    if (depth > DEEPEST)
        luaL_error(L, "values are nested more than %d deep", DEEPEST);
    luaL_checkstack(L, 4, "not enough memory");
}

/* Hands the value to its parent, which is an object if there is a key. */
static json_t *attach(lua_State *L, json_t *parent, const char *key, json_t *value) {
    if ((key ? json_object_set_new(parent, key, value) : json_array_append_new(parent, value)) != 0)
        luaL_error(L, "text is not UTF-8, or there is not enough memory");
    return value;
}

static json_t *new_number(double value) {
    return isfinite(value) ? json_real(value)
                           : json_pack("{ss}", SPECIAL,
                                       isnan(value) ? "nan"
                                       : value > 0  ? "inf"
                                                    : "-inf");
}

static bool is_array(lua_State *L) {
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
        count++;
    return count == lua_rawlen(L, -1);
}

/* Adds the value on top of the stack to the parent, and pops it. */
static void add_value(lua_State *L, json_t *parent, const char *key, int depth) {
    descend(L, depth);
    int type = lua_type(L, -1);
    if (type == LUA_TBOOLEAN) {
        attach(L, parent, key, json_boolean(lua_toboolean(L, -1)));
    } else if (type == LUA_TNUMBER) {
        attach(L, parent, key,
               lua_isinteger(L, -1) ? json_integer(lua_tointeger(L, -1)) : new_number(lua_tonumber(L, -1)));
    } else if (type == LUA_TSTRING) {
        attach(L, parent, key, json_stringn(lua_tostring(L, -1), lua_rawlen(L, -1)));
    } else if (type == LUA_TUSERDATA) {
        const bind_vector *vector = bind_check_vector(L, -1);
        json_t *array = attach(L, parent, key, json_array());
        for (size_t i = 0; i < vector->length; i++)
            attach(L, array, NULL, new_number(vector->value[i]));
    } else if (type != LUA_TTABLE) {
        luaL_error(L, "JSON cannot hold a %s", lua_typename(L, type));
    } else if (is_array(L)) {
        json_t *array = attach(L, parent, key, json_array());
        for (size_t i = 0, count = lua_rawlen(L, -1); i < count; i++) {
            lua_rawgeti(L, -1, (lua_Integer)i + 1);
            add_value(L, array, NULL, depth + 1);
        }
    } else {
        json_t *object = attach(L, parent, key, json_object());
        for (lua_pushnil(L); lua_next(L, -2);) {
            if (lua_type(L, -2) != LUA_TSTRING || strlen(lua_tostring(L, -2)) != lua_rawlen(L, -2))
                luaL_error(L, "the table '%s' must be an array or have only names as keys", key ? key : "");
            add_value(L, object, lua_tostring(L, -2), depth + 1);
        }
    }
    lua_pop(L, 1);
}

static int encode_json(lua_State *L) {
    lua_settop(L, 2);
    size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS | (lua_toboolean(L, 2) ? JSON_INDENT(1) : JSON_COMPACT);
    owner *self = push_owner(L);
    self->root = json_array();
    lua_pushvalue(L, 1);
    add_value(L, self->root, NULL, 1);
    self->text = json_dumps(json_array_get(self->root, 0), flags);
    if (!self->text)
        return luaL_error(L, "not enough memory");
    lua_pushstring(L, self->text);
    return 1;
}

static void push_value(lua_State *L, json_t *value, int depth) {
    descend(L, depth);
    const char *special = json_string_value(json_object_get(value, SPECIAL)), *key;
    json_t *member;
    if (special) {
        lua_pushnumber(L, strcmp(special, "inf") == 0 ? INFINITY : strcmp(special, "-inf") == 0 ? -INFINITY : NAN);
    } else if (json_is_object(value)) {
        lua_newtable(L);
        json_object_foreach(value, key, member) {
            if (json_is_null(member))
                continue;
            push_value(L, member, depth + 1);
            lua_setfield(L, -2, key);
        }
    } else if (json_is_array(value)) {
        lua_newtable(L);
        for (size_t i = 0; i < json_array_size(value); i++) {
            push_value(L, json_array_get(value, i), depth + 1);
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    } else if (json_is_string(value)) {
        lua_pushlstring(L, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        lua_pushinteger(L, json_integer_value(value));
    } else if (json_is_boolean(value)) {
        lua_pushboolean(L, json_is_true(value));
    } else {
        lua_pushnumber(L, json_is_real(value) ? json_real_value(value) : NAN);
    }
}

static int decode_json(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    owner *self = push_owner(L);
    json_error_t error;
    self->root = json_loadb(text, size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!self->root)
        return luaL_error(L, "line %d, column %d: %s", error.line, error.column, error.text);
    push_value(L, self->root, 1);
    return 1;
}

const luaL_Reg bind_json[] = {{"encode_json", encode_json}, {"decode_json", decode_json}, {NULL, NULL}};
