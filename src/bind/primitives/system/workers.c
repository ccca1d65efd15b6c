/* Runs a Lua function over many jobs in forked processes, since one Lua state cannot use threads. */
#include "bind/bind.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define POOL "plateau.pool"
enum { COUNT = 1, WORKERS, WORK, FINISHED };
enum { MOST_WORKERS = 1024, WAKE_MILLISECONDS = 200 };

typedef struct {
    size_t size;
    pid_t process[MOST_WORKERS];      /* 0 for none */
    size_t job[MOST_WORKERS];         /* the one in hand, counted from 1 */
    struct pollfd line[MOST_WORKERS]; /* a job's number goes down it, and its error or an empty text comes back */
} worker_pool;

/* Returns the worker's wait status. */
static int dismiss(worker_pool *pool, size_t worker) {
    int status = 0;
    if (pool->process[worker] > 0) {
        kill(pool->process[worker], SIGKILL);
        while (waitpid(pool->process[worker], &status, 0) < 0 && errno == EINTR) {
        }
        close(pool->line[worker].fd);
    }
    pool->process[worker] = 0;
    pool->line[worker].fd = -1;
    return status;
}

static int close_pool(lua_State *L) {
    worker_pool *pool = luaL_checkudata(L, 1, POOL);
    for (size_t worker = 0; worker < pool->size; worker++)
        dismiss(pool, worker);
    return 0;
}

/* The life of a worker. It leaves by _exit, so that nothing of the parent's is flushed, closed or collected twice. */
static _Noreturn void serve(lua_State *L, int line) {
    signal(SIGINT, SIG_IGN);           /* the parent hears Ctrl-C, and ends its workers */
    setenv("OMP_NUM_THREADS", "1", 1); /* the other cores have workers of their own */
    pl_end_with_parent();
    size_t job;
    while (recv(line, &job, sizeof job, MSG_WAITALL) == sizeof job) {
        lua_pushvalue(L, WORK);
        lua_pushinteger(L, (lua_Integer)job);
        char problem[512] = "";
        if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
            snprintf(problem, sizeof problem, "%s", lua_isstring(L, -1) ? lua_tostring(L, -1) : "a job failed");
            lua_pop(L, 1);
        }
        fflush(stdout);
        send(line, problem, sizeof problem, MSG_NOSIGNAL);
    }
    _exit(0);
}

static void hire(lua_State *L, worker_pool *pool, size_t worker) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        luaL_error(L, "cannot start a worker: %s; ask for fewer threads", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    fflush(NULL);
    pid_t process = fork();
    int cause = errno;
    if (process == 0) {
        close(ends[0]);
        serve(L, ends[1]);
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        luaL_error(L, "cannot start a worker: %s; ask for fewer threads", strerror(cause));
    }
    pool->process[worker] = process;
    pool->line[worker] = (struct pollfd){ends[0], POLLIN, 0};
}

/* Calls finished(job), with a second argument if the worker died. An error in the job is raised here. */
static void hear(lua_State *L, worker_pool *pool, size_t worker) {
    char problem[512];
    lua_pushvalue(L, FINISHED);
    lua_pushinteger(L, (lua_Integer)pool->job[worker]);
    if (recv(pool->line[worker].fd, problem, sizeof problem, MSG_WAITALL) != sizeof problem) {
        int status = dismiss(pool, worker);
        if (WIFSIGNALED(status))
            lua_pushfstring(L, "its process was ended by signal %d (%s)", WTERMSIG(status),
                            strsignal(WTERMSIG(status)));
        else
            lua_pushfstring(L, "its process exited with status %d", WEXITSTATUS(status));
    } else if (problem[0]) {
        lua_pushstring(L, problem);
        lua_error(L);
    } else {
        lua_pushnil(L);
    }
    pool->job[worker] = 0;
    lua_call(L, 2, 0);
}

static int share_out(lua_State *L) {
    lua_settop(L, FINISHED);
    size_t count = bind_size(L, COUNT), workers = bind_size(L, WORKERS), started = 0, ended = 0;
    luaL_argcheck(L, workers <= MOST_WORKERS, WORKERS, "too many workers");
    luaL_checktype(L, WORK, LUA_TFUNCTION);
    luaL_checktype(L, FINISHED, LUA_TFUNCTION);
    workers = workers > 0 ? workers : (size_t)pl_available_cores();
    bind_call *call = bind_begin(L, NULL, 1);
    worker_pool *pool = memset(lua_newuserdatauv(L, sizeof *pool, 0), 0, sizeof *pool);
    pool->size = workers < MOST_WORKERS ? workers : MOST_WORKERS;
    bind_set_class(L, POOL, (const luaL_Reg[]){{"__close", close_pool}, {NULL, NULL}});
    lua_toclose(L, -1);
    while (ended < count) {
        for (size_t worker = 0; worker < pool->size; worker++) {
            if (pool->job[worker] == 0 && started == count) {
                dismiss(pool, worker);
            } else if (pool->job[worker] == 0) {
                if (pool->process[worker] == 0)
                    hire(L, pool, worker);
                pool->job[worker] = ++started;
                send(pool->line[worker].fd, &started, sizeof started, MSG_NOSIGNAL);
            }
        }
        int ready = poll(pool->line, pool->size, WAKE_MILLISECONDS);
        bind_check(call, pl_progress(&call->context, 0));
        for (size_t worker = 0; ready > 0 && worker < pool->size; worker++)
            if (pool->line[worker].revents) {
                hear(L, pool, worker);
                ended++;
            }
    }
    return 0;
}

const luaL_Reg bind_workers[] = {{"share_out", share_out}, {NULL, NULL}};
