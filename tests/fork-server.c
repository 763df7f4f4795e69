/* Preloaded into a program, this stops it before main, and runs main in a forked copy for each
 * request. Loading the libraries takes most of a small run's time, and so happens only once.
 *
 * Standard input is a socket of packets. A request holds the working directory and the arguments,
 * each ended by a zero, and comes with the files for standard output and error. The reply is the
 * status from waitpid. fork_server.py is the client. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_REQUEST_BYTES = 1 << 18, /* more than a packet can hold */
    SERVER_FAILURE = 98,
};

typedef int Main(int argc, char **argv, char **environment);
typedef int StartMain(Main *program, int argc, char **argv, void (*init)(void), void (*fini)(void),
                      void (*loader_fini)(void), void *stack_end);

typedef struct {
    char *text;
    ssize_t size; /* 0 once the client has gone */
    int outputs[2];
} Request;

static Main *program_main;

static Request receive(void)
{
    static char text[MAX_REQUEST_BYTES];
    Request request = {.text = text};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof request.outputs)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = text, .iov_len = sizeof text},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    request.size = recvmsg(STDIN_FILENO, &message, 0);
    memcpy(request.outputs, CMSG_DATA((struct cmsghdr *)control), sizeof request.outputs);
    return request;
}

static void close_outputs(const Request *request)
{
    close(request->outputs[0]);
    close(request->outputs[1]);
}

static int run(const Request *request)
{
    if (dup2(request->outputs[0], STDOUT_FILENO) < 0 ||
        dup2(request->outputs[1], STDERR_FILENO) < 0 || freopen("/dev/null", "r", stdin) == NULL ||
        chdir(request->text) != 0)
        err(SERVER_FAILURE, "fork server");
    close_outputs(request);

    static char *argv[MAX_REQUEST_BYTES];
    int argc = 0;
    for (ssize_t i = 0; i + 1 < request->size; i++)
        if (request->text[i] == '\0')
            argv[argc++] = &request->text[i + 1];
    return program_main(argc, argv, environ);
}

static int serve(int argc, char **argv, char **environment)
{
    unsetenv("LD_PRELOAD");
#ifdef LOADS_GDAL
    dlopen(NADIR_LAPACKE_LIBRARY, RTLD_LAZY);
    dlopen(NADIR_GDAL_LIBRARY, RTLD_LAZY);
#endif
    for (Request request = receive(); request.size > 0; request = receive()) {
        const pid_t child = fork();
        if (child == 0)
            return run(&request);
        close_outputs(&request);
        int status;
        if (child < 0 || waitpid(child, &status, 0) != child ||
            send(STDIN_FILENO, &status, sizeof status, 0) < 0)
            err(SERVER_FAILURE, "fork server");
    }
    _exit(EXIT_SUCCESS);
}

/* It stands in for the function of the C library that calls main. */
StartMain start_main __asm__("__libc_start_main");

int start_main(Main *program, int argc, char **argv, void (*init)(void), void (*fini)(void),
               void (*loader_fini)(void), void *stack_end)
{
    StartMain *original = (StartMain *)dlsym(RTLD_NEXT, "__libc_start_main");
    program_main = program;
    return original(serve, argc, argv, init, fini, loader_fini, stack_end);
}
