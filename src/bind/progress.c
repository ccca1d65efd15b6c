#include "bind/bind.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define BAR "plateau.bar"
#define TERMINAL "plateau.bar_is_open"

struct bind_bar {
    bool *terminal_taken; /* NULL unless this bar holds the terminal */
    bool visible;
    double started, drawn;
    char label[32];
};

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void bind_bar_update(bind_bar *bar, double done) {
    enum { WIDTH = 20 };
    if (!bar->terminal_taken)
        return;
    double now = seconds_now();
    if (now - bar->started < 1 || now - bar->drawn < 0.1)
        return;
    done = fmin(fmax(done, 0), 1);
    int filled = (int)(done * WIDTH);
    fprintf(stderr, "\r%s [%.*s%*s] %3.0f%%", bar->label, filled, "####################", WIDTH - filled, "",
            100 * done);
    if (done >= 0.001) {
        long left = lround((now - bar->started) * (1 - done) / done);
        fprintf(stderr, "  %ld:%02ld left", left / 60, left % 60);
    }
    fputs("\033[K", stderr);
    bar->visible = true;
    bar->drawn = now;
}

void bind_bar_close(bind_bar *bar) {
    if (bar->visible)
        fputs("\r\033[K", stderr);
    if (bar->terminal_taken)
        *bar->terminal_taken = false;
    *bar = (bind_bar){0};
}

static int update(lua_State *L) {
    bind_bar_update(luaL_checkudata(L, 1, BAR), luaL_checknumber(L, 2));
    return 0;
}

static int close_bar(lua_State *L) {
    bind_bar_close(luaL_checkudata(L, 1, BAR));
    return 0;
}

static bool *terminal_flag(lua_State *L) {
    if (lua_getfield(L, LUA_REGISTRYINDEX, TERMINAL) == LUA_TNIL) {
        lua_pop(L, 1);
        *(bool *)lua_newuserdatauv(L, sizeof(bool), 0) = false;
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, TERMINAL);
    }
    bool *flag = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return flag;
}

bind_bar *bind_push_bar(lua_State *L, const char *label) {
    static const luaL_Reg methods[] = {{"update", update}, {"__close", close_bar}, {"__gc", close_bar}, {NULL, NULL}};
    bool *taken = terminal_flag(L);
    bind_bar *bar = lua_newuserdatauv(L, sizeof *bar, 0);
    *bar = (bind_bar){.started = seconds_now()};
    snprintf(bar->label, sizeof bar->label, "%s", label);
    bind_set_class(L, BAR, methods);
    if (!*taken && isatty(STDERR_FILENO)) {
        *taken = true;
        bar->terminal_taken = taken;
    }
    return bar;
}
