/* antics DEED [ARGUMENT]...: what programs do that a recorder must follow. */
#include <sys/mman.h>

#include <dlfcn.h>
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

#define CODE_PAGES 4

static void *
call_plugin(const char *path, void **work)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*function)(long);

	if (plugin == NULL || (*work = dlsym(plugin, "thirty")) == NULL)
		errx(1, "%s", dlerror());
	memcpy(&function, work, sizeof(function));
	function(100);
	return (plugin);
}

/* Two libraries and then code of its own lie at one address, in turn. */
static void
reuse(char **paths)
{
	size_t page = getpagesize(), size = CODE_PAGES * page;
	char *copy = malloc(size), *start;
	void (*function)(long);
	void *work, *plugin;

	dlclose(call_plugin(paths[0], &work));
	plugin = call_plugin(paths[1], &work);
	start = (char *)work - (size_t)work % page;
	if (copy == NULL)
		err(1, "malloc");
	memcpy(copy, start, size);
	copy[0] ^= 1; /* an exact copy would be the library's code, moved */
	dlclose(plugin);
	if (mmap(start, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		err(1, "mmap");
	memcpy(start, copy, size);
	free(copy);
	memcpy(&function, &work, sizeof(function));
	function(100);
}

static void *
become(void *argv)
{
	spin(50);
	execv(*(char **)argv, argv);
	err(1, "execv");
}

/* Its first thread is gone before another execs. */
static void
exec_from_thread(char **argv)
{
	pthread_t thread;

	pthread_create(&thread, NULL, become, argv);
	pthread_exit(NULL);
}

/* Stops its parent, the recorder, and then changes its mappings or works. */
static void
overrun(const char *how)
{
	kill(getppid(), SIGSTOP);
	if (strcmp(how, "samples") == 0)
		spin(1000);
	for (int i = 0; strcmp(how, "news") == 0 && i < 20000; i++)
		munmap(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0),
		    1);
}

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

static void *
work_once_told(void *unused)
{
	pthread_rwlock_rdlock(&gate);
	spin(20);
	return (unused);
}

/* Starts threads until there is input, and says how many. Then they work. */
static void
churn(void)
{
	struct pollfd input = { STDIN_FILENO, POLLIN };
	pthread_t thread;
	int count = 0;

	pthread_rwlock_wrlock(&gate);
	while (poll(&input, 1, count < 200 ? 2 : -1) == 0)
		count += pthread_create(&thread, NULL, work_once_told, NULL) ==
		    0;
	printf("%d\n", count);
	pthread_rwlock_unlock(&gate);
	pthread_exit(NULL);
}

int
main(int argc, char **argv)
{
	void *work;

	if (argc > 3 && strcmp(argv[1], "reuse") == 0) {
		reuse(argv + 2);
	} else if (argc > 2 && strcmp(argv[1], "exec") == 0) {
		exec_from_thread(argv + 2);
	} else if (argc > 3 && strcmp(argv[1], "overrun") == 0) {
		overrun(argv[2]);
		call_plugin(argv[3], &work);
		kill(getppid(), SIGCONT);
		getchar(); /* input ends when the recorder has caught up */
		call_plugin(argv[3], &work);
	} else if (argc > 1 && strcmp(argv[1], "churn") == 0) {
		churn();
	} else {
		errx(1, "no such deed");
	}
	return (0);
}
