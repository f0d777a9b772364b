/*
 * server [ORDER]...: carries out the orders, and then those on its input, one
 * to a line. It answers each of those with a line, once it is done.
 */
#include <sys/wait.h>
#ifdef __linux__
#include <sys/prctl.h>
#else
#include <sys/procctl.h>
#endif

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "blocks.h"

static void *module;
static void (*module_work)(void *);
static atomic_long laps[4], signals;

static void
require(int holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "server: %s\n", what);
	_exit(3);
}

static void
start(void *(*run)(void *))
{
	pthread_t thread;

	require(pthread_create(&thread, NULL, run, NULL) == 0, "no thread");
}

static void
reap(pid_t child)
{
	int status;

	require(waitpid(child, &status, 0) == child && status == 0,
	    "a child has failed");
}

/* 64 MiB. */
SITE(spend)
{
	for (int i = 0; i < 64; i++)
		free(used(malloc(MIB)));
}

/* 8 MiB. */
SITE(keep)
{
	for (int i = 0; i < 8; i++)
		used(malloc(MIB));
}

/* 600,000 blocks of 32 KiB, far more than a ring holds. Each is soon freed. */
SITE(flood)
{
	void *held[100] = { NULL };

	for (int i = 0; i < 600100; i++) {
		free(held[i % 100]);
		held[i % 100] = i < 600000 ? used(malloc(32768)) : NULL;
	}
}

/* 64 KiB a round, of which the first function has a quarter. */
SITE(short_beat)
{
	free(used(malloc(16384)));
}

SITE(rhythm)
{
	for (int i = 0; i < 4000; i++) {
		short_beat();
		free(used(malloc(49152)));
	}
}

SITE(offspring)
{
	pid_t child = fork();

	if (child == 0) {
		spend();
		_exit(0);
	}
	reap(child);
}

/* The child takes the orders from now on. */
SITE(hand_over)
{
	pid_t child = fork();

	if (child == 0)
		return;
	reap(child);
	_exit(0);
}

static void
load(const char *name)
{
	require((module = dlopen(name, RTLD_LAZY)) != NULL, "no module");
	module_work = (void (*)(void *))dlsym(module, "work");
}

SITE(open_first)
{
	load("first.so");
}

/* Each module frees a block of ours. */
SITE(alternate)
{
	for (int i = 0; i < 40; i++) {
		load(i % 4 == 0 ? "./second.so" : "first.so");
		module_work(malloc(MIB));
		dlclose(module);
	}
}

/* Two libraries of one name. The second stays where the first was. */
SITE(open_namesakes)
{
	load("./twin/first.so");
	module_work(NULL);
	dlclose(module);
	load("first.so");
	module_work(NULL);
}

static void *
stay_in_module(void *unused)
{
	for (;; usleep(1000))
		module_work(unused);
	return (NULL);
}

SITE(module_alone)
{
	start(stay_in_module);
}

static void
tell_owner(const void *function)
{
	Dl_info info;

	require(dladdr(function, &info) != 0, "no owner");
	printf("%s ",
	    strstr(info.dli_fname, "pmcprobe") != NULL ? "probe" : "libc");
}

/* Where malloc leads: from here, from the module, and for a library to come. */
SITE(slots)
{
	tell_owner((void *)malloc);
	tell_owner(((void *(*)(void))dlsym(module, "allocator"))());
	tell_owner(dlsym(RTLD_DEFAULT, "malloc"));
}

static void *
churn_blocks(void *unused)
{
	for (size_t size = 1;; size = size * 7 % 50021, laps[0]++) {
		char *block = used(malloc(size));

		errno = EDOM;
		block = used(realloc(memset(block, 'x', size), 2 * size));
		require(block[size - 1] == 'x', "a block has changed");
		free(block);
		for (int i = 0; i < 100; i++)
			require(*(volatile int *)&errno == EDOM,
			    "errno has changed");
	}
	return (unused);
}

static void *
churn_modules(void *unused)
{
	for (;; laps[1]++) {
		void *second = dlopen("./second.so",
		    laps[1] % 2 ? RTLD_NOW : RTLD_LAZY);

		require(second != NULL, "no module");
		((void (*)(void *))dlsym(second, "work"))(NULL);
		dlclose(second);
		require(dlopen("./broken.so", RTLD_NOW) == NULL,
		    "a broken module has opened");
	}
	return (unused);
}

static void *
churn_children(void *unused)
{
	for (;; laps[2]++) {
		pid_t child = fork();

		if (child == 0) {
			free(used(malloc(MIB)));
			if (laps[2] % 2)
				execlp("true", "true", (char *)NULL);
			_exit(0);
		}
		reap(child);
	}
	return (unused);
}

static void *
churn_threads(void *argument)
{
	pthread_t thread;

	while (argument == NULL) {
		require(pthread_create(&thread, NULL, churn_threads, &thread) ==
			0,
		    "no thread");
		pthread_join(thread, NULL);
		laps[3]++;
		usleep(1000);
	}
	free(used(malloc(MIB)));
	return (NULL);
}

SITE(busy)
{
	start(churn_blocks);
	start(churn_blocks);
	start(churn_modules);
	start(churn_children);
	start(churn_threads);
}

/* It returns once each of those has gone on. */
SITE(progress)
{
	for (size_t i = 0; i < sizeof(laps) / sizeof(laps[0]); i++)
		for (long seen = laps[i]; laps[i] < seen + 2;)
			usleep(1000);
}

static void
count_signal(int number)
{
	(void)number;
	signals++;
}

SITE(catch_all)
{
	for (int number = 1; number <= SIGRTMAX; number++)
		if (number != SIGSEGV && number != SIGTERM)
			signal(number, count_signal);
}

SITE(caught)
{
	printf("%ld ", (long)signals);
}

/* It answers at its start too, and ends on SIGUSR1. */
SITE(watch_errno)
{
	signal(SIGUSR1, count_signal);
	puts("done");
	fflush(stdout);
	for (errno = EDOM; signals == 0;)
		require(*(volatile int *)&errno == EDOM, "errno has changed");
	require(*(volatile int *)&errno == EDOM, "errno has changed");
}

SITE(ignore_urgent)
{
	signal(SIGURG, SIG_IGN);
}

/* Its user can no longer read its memory map. */
SITE(secretive)
{
#ifdef __linux__
	prctl(PR_SET_DUMPABLE, 0);
#else
	procctl(P_PID, getpid(), PROC_TRACE_CTL,
	    &(int){ PROC_TRACE_CTL_DISABLE });
#endif
}

SITE(become_nobody)
{
	require(setgid(65534) == 0 && setuid(65534) == 0, "still root");
}

/* It puts a file of its own in place of any descriptor of the probe's. */
SITE(usurp)
{
	int fd = open("own", O_RDWR | O_CREAT, 0644);

	for (int other = 3; other < 1000; other++)
		dup2(fd, other);
}

SITE(descriptors)
{
	int count = 0;

	for (int fd = 3; fd < 1000; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	printf("%d ", count);
}

/* As a coroutine's stack may end: in a return address that is none. */
SITE(rootless)
{
	void *volatile *frame = __builtin_frame_address(0), *caller = frame[1];

	frame[1] = (void *)0xdead0;
	spend();
	frame[1] = caller;
}

static void
carry_out(const char *order)
{
	void (*function)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, order);

	require(function != NULL, order);
	function();
}

int
main(int argc, char **argv)
{
	char line[64];

	for (int i = 1; i < argc; i++)
		carry_out(argv[i]);
	while (fgets(line, sizeof(line), stdin) != NULL) {
		line[strcspn(line, "\n")] = '\0';
		carry_out(line);
		puts("done");
		fflush(stdout);
	}
	fflush(stdout);
	_exit(0);
}
