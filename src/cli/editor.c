/* Line editing through libedit. Lua decides what completes a word. */
#include "cli/cli.h"

#include <fcntl.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define EDITOR "plateau.editor"
enum { HISTORY_LINES = 2000 };

typedef struct {
    EditLine *line;
    History *history;
    lua_State *L; /* while reading, with the editor at index 1 */
    const char *prompt;
} editor;

static editor *owner(EditLine *line) {
    void *self = NULL;
    el_get(line, EL_CLIENTDATA, &self);
    return self;
}

static const char *prompt(EditLine *line) {
    return owner(line)->prompt;
}

static unsigned char complete(EditLine *line, int key) {
    (void)key;
    lua_State *L = owner(line)->L;
    const LineInfo *typed = el_line(line);
    int top = lua_gettop(L);
    unsigned char outcome = CC_ERROR;
    lua_getiuservalue(L, 1, 1);
    lua_pushlstring(L, typed->buffer, (size_t)(typed->cursor - typed->buffer));
    if (lua_pcall(L, 1, 2, 0) == LUA_OK) {
        if (lua_isstring(L, -2) && el_insertstr(line, lua_tostring(L, -2)) == 0)
            outcome = CC_REFRESH;
        if (lua_isstring(L, -1)) {
            printf("\n%s\n", lua_tostring(L, -1));
            outcome = CC_REDISPLAY;
        }
    }
    lua_settop(L, top);
    return outcome;
}

/* Ctrl-C is a key while a line is edited. As a signal it could come between two of libedit's reads, and would then
 * lie in wait for the next line. */
static unsigned char abandon_line(EditLine *line, int key) {
    (void)line;
    (void)key;
    raise(SIGINT);
    return CC_EOF;
}

static int read_line(lua_State *L) {
    editor *self = luaL_checkudata(L, 1, EDITOR);
    self->prompt = luaL_checkstring(L, 2);
    self->L = L;
    /* Otherwise libedit shows the prompt first, and loses a control key pressed just then. */
    el_set(self->line, EL_PREP_TERM, 1);
    int length = 0;
    bool interrupted = lua_gethookcount(L) == 1; /* the hook of an earlier Ctrl-C, which fires on return */
    const char *line = interrupted ? NULL : el_gets(self->line, &length);
    if (interrupted)
        el_set(self->line, EL_PREP_TERM, 0);
    lua_pushstring(L, line);
    return 1;
}

static int remember(lua_State *L) {
    const editor *self = luaL_checkudata(L, 1, EDITOR);
    HistEvent event;
    history(self->history, &event, H_ENTER, luaL_checkstring(L, 2));
    return 0;
}

static History *new_history(void) {
    History *lines = history_init();
    HistEvent event;
    if (lines) {
        history(lines, &event, H_SETSIZE, HISTORY_LINES);
        history(lines, &event, H_SETUNIQUE, 1);
    }
    return lines;
}

/* Reads the file into `lines` and, given one more, writes it back with that. Several prompts may share the file, so it
 * is locked meanwhile. A file that holds something else is left alone. */
static void exchange_history(History *lines, const char *path, const char *added) {
    int file = open(path, (added ? O_RDWR | O_CREAT : O_RDONLY) | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    flock(file, LOCK_EX);
    HistEvent event;
    struct stat about;
    bool is_ours = fstat(file, &about) == 0 && S_ISREG(about.st_mode) &&
                   (about.st_size == 0 || history(lines, &event, H_LOAD, path) >= 0);
    if (is_ours && added && history(lines, &event, H_ENTER, added) >= 0)
        history(lines, &event, H_SAVE, path);
    close(file);
}

static int load_history(lua_State *L) {
    const editor *self = luaL_checkudata(L, 1, EDITOR);
    exchange_history(self->history, luaL_checkstring(L, 2), NULL);
    return 0;
}

static int append_history(lua_State *L) {
    const char *path = luaL_checkstring(L, 2), *line = luaL_checkstring(L, 3);
    History *saved = new_history();
    if (saved) {
        exchange_history(saved, path, line);
        history_end(saved);
    }
    return 0;
}

static int close_editor(lua_State *L) {
    editor *self = luaL_checkudata(L, 1, EDITOR);
    if (self->line)
        el_end(self->line);
    if (self->history)
        history_end(self->history);
    *self = (editor){0};
    return 0;
}

static void configure(editor *self) {
    el_set(self->line, EL_CLIENTDATA, self);
    el_set(self->line, EL_PROMPT, prompt);
    el_set(self->line, EL_EDITOR, "emacs");
    el_set(self->line, EL_SIGNAL, 1);
    el_set(self->line, EL_HIST, history, self->history);
    el_set(self->line, EL_ADDFN, "complete", "Complete a word", complete);
    el_set(self->line, EL_BIND, "^I", "complete", NULL);
    /* "intr=" frees the key now, and "-intr" keeps it free when libedit takes up the terminal's own keys. */
    el_set(self->line, EL_SETTY, "-d", "intr=", "-intr", NULL);
    el_set(self->line, EL_ADDFN, "abandon", "Abandon the line", abandon_line);
    el_set(self->line, EL_BIND, "^C", "abandon", NULL);
    el_set(self->line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(self->line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(self->line, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(self->line, NULL);
}

int cli_new_editor(lua_State *L) {
    static const luaL_Reg methods[] = {{"read", read_line},
                                       {"remember", remember},
                                       {"load_history", load_history},
                                       {"append_history", append_history},
                                       {NULL, NULL}};
    luaL_checktype(L, 1, LUA_TFUNCTION);
    editor *self = lua_newuserdatauv(L, sizeof *self, 1);
    *self = (editor){.prompt = ""};
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    if (luaL_newmetatable(L, EDITOR)) {
        luaL_newlib(L, methods);
        lua_setfield(L, -2, "__index");
        lua_pushcfunction(L, close_editor);
        lua_setfield(L, -2, "__gc");
    }
    lua_setmetatable(L, -2);

    /* In the C locale libedit drops input that is not ASCII, and all of plateau's text is UTF-8. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "en_US.UTF-8");
    self->line = el_init("plateau", stdin, stdout, stderr);
    self->history = new_history();
    if (!self->line || !self->history)
        return luaL_error(L, "not enough memory");
    configure(self);
    return 1;
}
