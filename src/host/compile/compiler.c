/* Finding the compiler, and running it with a list of arguments. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../core/clock.h"
#include "compile.h"

enum { DEFAULT_SECONDS = 600, KEPT_OUTPUT = 1 << 16 };

/* Its last part stays, since ccache and clang go by the name that they are called by. */
static bool try_program(compiler *found, const char *folder, size_t length, const char *name) {
    char given[PATH_MAX], whole[PATH_MAX];
    struct stat facts;
    (void)snprintf(given, sizeof given, "%.*s", length ? (int)length : 1, length ? folder : ".");
    if (!realpath(given, whole) ||
        snprintf(found->path, PATH_MAX, "%s/%s", whole, name) >= PATH_MAX ||
        stat(found->path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        access(found->path, X_OK) != 0 || !realpath(found->path, found->root))
        return false;
    found->identity = cube__digest_of(found->root, strlen(found->root));
    cube__digest_text(&found->identity, name);
    cube__digest_word(&found->identity, (uint64_t)facts.st_size);
    cube__digest_bytes(&found->identity, &facts.st_mtim, sizeof facts.st_mtim);
    for (int part = 0; part < 2 && strrchr(found->root, '/'); part++)
        *strrchr(found->root, '/') = '\0';
    return true;
}

static bool search(compiler *found, const char *name, bool for_gpu) {
    static const char toolkit[] = "/usr/local/cuda/bin";
    const char *slash = strrchr(name, '/');
    if (slash)
        return try_program(found, name, (size_t)(slash - name) + 1, slash + 1);
    for (const char *next = secure_getenv("PATH"); next;
         next = strchr(next, ':') ? strchr(next, ':') + 1 : NULL)
        if (try_program(found, next, strcspn(next, ":"), name))
            return true;
    return for_gpu && try_program(found, toolkit, strlen(toolkit), name);
}

void cube__find_compiler(compiler *found, const compile_request *request) {
    static const char *const settings[] = {"CPATH",      "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH",
                                           "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};
    if (!search(found, request->compiler, request->for_gpu))
        *found = (compiler){0};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        cube__digest_text(&found->identity, getenv(settings[i]));
}

cube_status cube__refuse_missing(const compile_request *request) {
    return FAIL(CUBE_ERROR_UNSUPPORTED,
                "the cache lacks %s for %s, and there is no compiler '%s'; install it, or set %s "
                "to the name of one program",
                request->name, request->architecture, request->compiler,
                cube__compiler_setting(request));
}

/* It has a process group of its own, so that all which it starts can be ended. */
static int start(pid_t *child, const char *const *words, const char *folder, int output) {
    size_t count = 0, kept = 2;
    while (environ[count])
        count++;
    char **settings = calloc(count + 3, sizeof *settings), temporary[PATH_MAX + 8],
         locale[] = "LC_ALL=C";
    if (!settings)
        return ENOMEM;
    (void)snprintf(settings[0] = temporary, sizeof temporary, "TMPDIR=%s", folder);
    settings[1] = locale;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], "TMPDIR=", 7) != 0 && strncmp(environ[i], "LC_ALL=", 7) != 0)
            settings[kept++] = environ[i];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigemptyset(&all);
    sigaddset(&all, SIGCHLD);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    int error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ?:
                posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) ?:
                posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ?:
                posix_spawn_file_actions_addchdir_np(&actions, folder) ?:
                posix_spawnattr_setsigmask(&attributes, &none) ?:
                posix_spawnattr_setsigdefault(&attributes, &all) ?:
                posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF) ?:
                posix_spawn(child, words[0], &actions, &attributes, (char *const *)words, settings);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(settings);
    return error;
}

static bool is_stopped(const compile_request *request) {
    return request->options->stop && __atomic_load_n(request->options->stop, __ATOMIC_RELAXED);
}

/* Keeps the start of the output, and says whether that ended in time. A fork in another thread may
 * hold the pipe open, so it also looks at the process. */
static bool listen_to(const compile_request *request, pid_t child, int pipe_end, char *output,
                      double seconds) {
    size_t used = 0;
    for (const double deadline = cube__now() + seconds;
         cube__now() < deadline && !is_stopped(request);) {
        char chunk[4096];
        siginfo_t ended = {0};
        const bool is_over =
            waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid;
        if (poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, is_over ? 0 : 20) <= 0) {
            if (is_over)
                return true;
            continue;
        }
        const ssize_t more = read(pipe_end, chunk, sizeof chunk);
        if (more == 0)
            return true;
        const size_t taken = more < 0                                ? 0
                             : (size_t)more < KEPT_OUTPUT - 1 - used ? (size_t)more
                                                                     : KEPT_OUTPUT - 1 - used;
        memcpy(output + used, chunk, taken);
        used += taken;
    }
    return false;
}

/* From the first line that tells of an error. */
static cube_status explain(const compile_request *request, char *output, int outcome) {
    char *first = strstr(output, "undefined reference") ?: strstr(output, "error");
    for (first = first ? first : output; first > output && first[-1] != '\n';)
        first--;
    for (char *end = first + strlen(first); end > first && end[-1] == '\n';)
        *--end = '\0';
    if (!*first)
        return FAIL(CUBE_ERROR_INVALID, "%s ended with %s %d, and no message", request->compiler,
                    WIFSIGNALED(outcome) ? "signal" : "status",
                    WIFSIGNALED(outcome) ? WTERMSIG(outcome) : WEXITSTATUS(outcome));
    return FAIL(strstr(output, "No space left") || strstr(output, "quota exceeded")
                    ? CUBE_ERROR_MEMORY
                    : CUBE_ERROR_INVALID,
                "%s", first);
}

/* A program that ignores SIGCHLD gets no status, and then the message has to tell. */
cube_status cube__run_compiler(const compile_request *request, const char *const *words,
                               const char *folder) {
    const double seconds =
        request->options->seconds > 0 ? request->options->seconds : DEFAULT_SECONDS;
    int ends[2], outcome = 0;
    pid_t child, waited;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FAIL(CUBE_ERROR_LIMIT, "there is no pipe for the compiler: %s", strerror(errno));
    char *output = calloc(KEPT_OUTPUT, 1);
    const int error = output ? start(&child, words, folder, ends[1]) : ENOMEM;
    (void)close(ends[1]);
    const bool in_time = !error && listen_to(request, child, ends[0], output, seconds);
    (void)close(ends[0]);
    if (error) {
        free(output);
        return FAIL(error == ENOMEM ? CUBE_ERROR_MEMORY : CUBE_ERROR_UNSUPPORTED,
                    "%s does not start: %s", words[0], strerror(error));
    }
    if (!in_time)
        (void)kill(-child, SIGKILL);
    while ((waited = waitpid(child, &outcome, 0)) < 0 && errno == EINTR)
        continue;
    cube_status status = CUBE_OK;
    if (!in_time && is_stopped(request))
        status = FAIL(CUBE_ERROR_LIMIT, "%s was stopped, as the caller asked", request->compiler);
    else if (!in_time)
        status = FAIL(CUBE_ERROR_LIMIT, "%s took over %g seconds on %s, and was stopped",
                      request->compiler, seconds, request->name);
    else if (waited < 0 ? strstr(output, "error") != NULL : outcome != 0)
        status = explain(request, output, outcome);
    free(output);
    return status;
}
