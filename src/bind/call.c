#include "bind/bind.h"

#define CALL "plateau.call"

/* On Ctrl-C, both lua5.4 and plateau set a hook on the main thread. A hook cannot fire inside C, so the call watches
 * for a new one. The module thus needs no signal handler of its own. */
typedef struct {
    bind_call call;
    bind_bar *bar;
    lua_State *main_thread;
    lua_Hook hook;
    int hook_mask, hook_count;
    bool open;
} open_call;

static bool poll_call(void *user, double done) {
    open_call *self = user;
    if (self->bar)
        bind_bar_update(self->bar, done);
    return lua_gethook(self->main_thread) == self->hook;
}

static int close_call(lua_State *L) {
    open_call *self = luaL_checkudata(L, 1, CALL);
    if (self->open) {
        self->open = false;
        if (self->bar)
            bind_bar_close(self->bar);
        pl_arena_free(&self->call.arena);
        pl_context_close(&self->call.context);
    }
    return 0;
}

bind_call *bind_begin(lua_State *L, const char *label, int threads) {
    open_call *self = lua_newuserdatauv(L, sizeof *self, 1);
    *self = (open_call){.call.L = L};
    bind_set_class(L, CALL, (const luaL_Reg[]){{"__close", close_call}, {"__gc", close_call}, {NULL, NULL}});
    lua_toclose(L, -1);

    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    self->main_thread = lua_tothread(L, -1);
    lua_pop(L, 1);
    self->hook = lua_gethook(self->main_thread);
    self->hook_mask = lua_gethookmask(self->main_thread);
    self->hook_count = lua_gethookcount(self->main_thread);
    /* A hook that was set an instant ago, and would fire on the next instruction, is an interrupt too. */
    if (self->hook_count == 1 && self->hook_mask & LUA_MASKCALL) {
        self->hook = NULL;
        self->hook_mask = 0;
    }
    if (label) {
        self->bar = bind_push_bar(L, label);
        lua_setiuservalue(L, -2, 1);
    }

    bind_check(&self->call, pl_context_open(&self->call.context, threads));
    self->call.context.poll = poll_call;
    self->call.context.user = self;
    self->open = true;
    return &self->call;
}

/* An error does not unwind a coroutine, so its calls would stay open, with their memory and their hold on OpenBLAS.
 * There a primitive runs protected, which closes them. */
static int run_primitive(lua_State *L) {
    bool is_main_thread = lua_pushthread(L);
    lua_pop(L, 1);
    if (is_main_thread)
        return lua_tocfunction(L, lua_upvalueindex(1))(L);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    return lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0) == LUA_OK ? lua_gettop(L) : lua_error(L);
}

void bind_register(lua_State *L, const luaL_Reg primitives[]) {
    for (; primitives->name; primitives++) {
        lua_pushcfunction(L, primitives->func);
        lua_pushcclosure(L, run_primitive, 1);
        lua_setfield(L, -2, primitives->name);
    }
}

void bind_check(bind_call *call, pl_status status) {
    if (status == PL_OK)
        return;
    if (status == PL_CANCELLED) {
        /* This error answers the interrupt, so the hook must not raise a second one. */
        const open_call *self = call->context.user;
        lua_sethook(self->main_thread, self->hook, self->hook_mask, self->hook_count);
    }
    lua_pushstring(call->L, call->context.message);
    lua_error(call->L);
}

void *bind_alloc(bind_call *call, size_t count, size_t size) {
    void *memory = pl_alloc(&call->arena, count, size);
    if (!memory) {
        bind_check(call, pl_out_of_memory(&call->context));
        __builtin_unreachable();
    }
    return memory;
}
