/*
 * split PLUGIN MILLISECONDS [GATE]: works for so long in all. 60% is in
 * sixty(), on two threads; 30% in the plugin's thirty(); 10% in ten(), in a
 * child that execs. With a FIFO as its gate, it first starts one of the
 * threads, prints a line, and waits for the FIFO to be opened.
 */
#include <sys/wait.h>

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

static long whole;
static pthread_barrier_t start;

__attribute__((noinline)) static void
sixty(void)
{
	spin(whole * 3 / 10);
}

__attribute__((noinline)) static void
ten(void)
{
	spin(whole / 10);
}

static void *
worker(void *name)
{
	pthread_setname_np(pthread_self(), name);
	if (strcmp(name, "early") == 0) {
		pthread_barrier_wait(&start);
		pthread_barrier_wait(&start);
	}
	sixty();
	return (NULL);
}

static void
wait_at(const char *gate)
{
	puts("waiting");
	fflush(stdout);
	if (open(gate, O_RDONLY) < 0)
		err(1, "%s", gate);
}

int
main(int argc, char **argv)
{
	pthread_t early, late;
	void (*work)(long);
	void *plugin;

	if (argc < 3)
		errx(1, "too few arguments");
	whole = strtol(argv[2], NULL, 10);
	if (strcmp(argv[1], "child") == 0) {
		ten();
		return (0);
	}
	pthread_barrier_init(&start, NULL, 2);
	pthread_create(&early, NULL, worker, "early");
	pthread_barrier_wait(&start);
	if (argc > 3)
		wait_at(argv[3]);
	pthread_barrier_wait(&start);
	if (fork() == 0) {
		execl(argv[0], argv[0], "child", argv[2], (char *)NULL);
		_exit(1);
	}
	pthread_create(&late, NULL, worker, "late");
	if ((plugin = dlopen(argv[1], RTLD_NOW)) == NULL ||
	    (*(void **)&work = dlsym(plugin, "thirty")) == NULL)
		errx(1, "%s", dlerror());
	work(whole * 3 / 10);
	pthread_join(early, NULL);
	pthread_join(late, NULL);
	wait(NULL);
	return (0);
}
