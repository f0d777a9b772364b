/*
 * Linked into a command with --wrap, this runs it once as it is, and then once
 * for each of its allocations, with that one failing. Such a run must report
 * "out of memory" and leave no file; or, if it can do without the allocation,
 * write just what the first run wrote. The command may write the file `result`.
 * With ALLOCFAIL_ONLY=N, it runs once, with allocation N failing.
 */
#include <sys/mman.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>
#include <zlib.h>

#define FAULTS_SHOWN 10

/* Shared with the child, which counts its allocations here. */
static atomic_ulong *made;
static unsigned long failing;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __sanitizer_print_stack_trace(void) __attribute__((weak));

static bool
must_fail(void)
{
	if (++*made != failing)
		return (false);
	if (getenv("ALLOCFAIL_ONLY") != NULL && __sanitizer_print_stack_trace)
		__sanitizer_print_stack_trace();
	errno = ENOMEM;
	return (true);
}

#define WRAP(type, name, failure, parameters, arguments)                    \
	type __real_##name parameters;                                      \
	type __wrap_##name parameters;                                      \
	type __wrap_##name parameters                                       \
	{                                                                   \
		return (must_fail() ? (failure) : __real_##name arguments); \
	}

/* clang-format off */
WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(char *, strndup, NULL, (const char *text, size_t size), (text, size))
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list list), (text, format, list))
/* clang-format on */

int __wrap_asprintf(char **text, const char *format, ...);
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

int
__wrap_asprintf(char **text, const char *format, ...)
{
	va_list list;
	int length;

	va_start(list, format);
	length = __wrap_vasprintf(text, format, list);
	va_end(list);
	return (length);
}

struct outcome {
	int status;
	unsigned long crc; /* of its standard output and error */
	unsigned long
	    result_crc; /* of `result`, and any temporary file for it */
	char messages[8192];
};

/* Adds the file to `*crc`, and removes it. `start` gets its first bytes. */
static void
consume(unsigned long *crc, const char *path, char *start, size_t size)
{
	int fd = open(path, O_RDONLY);
	unsigned char piece[4096];
	ssize_t got;

	*crc = crc32(*crc, (const void *)path, strlen(path));
	if (start != NULL)
		start[(got = pread(fd, start, size - 1, 0)) < 0 ? 0 : got] =
		    '\0';
	while ((got = read(fd, piece, sizeof(piece))) > 0)
		*crc = crc32(*crc, piece, got);
	close(fd);
	unlink(path);
}

static void
run(struct outcome *outcome, int argc, char **argv)
{
	glob_t files;
	pid_t child;

	*outcome = (struct outcome){ .status = -1 };
	*made = 0;
	fflush(NULL);
	if ((child = fork()) == 0) {
		dup2(creat("run.out", 0600), STDOUT_FILENO);
		dup2(creat("run.err", 0600), STDERR_FILENO);
		lseek(STDIN_FILENO, 0, SEEK_SET);
		exit(__real_main(argc, argv));
	}
	waitpid(child, &outcome->status, 0);
	consume(&outcome->crc, "run.out", NULL, 0);
	consume(&outcome->crc, "run.err", outcome->messages,
	    sizeof(outcome->messages));
	glob("result*", 0, NULL, &files);
	glob(".pmckit-*", GLOB_APPEND, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		consume(&outcome->result_crc, files.gl_pathv[i], NULL, 0);
	globfree(&files);
}

/* The output may be in place if only the messages after it have failed. */
static bool
is_clean_error(const struct outcome *outcome, const struct outcome *first)
{
	return (WIFEXITED(outcome->status) &&
	    WEXITSTATUS(outcome->status) == EX_OSERR &&
	    strstr(outcome->messages, "out of memory") != NULL &&
	    (outcome->result_crc == 0 ||
		outcome->result_crc == first->result_crc));
}

int
__wrap_main(int argc, char **argv)
{
	const char *only = getenv("ALLOCFAIL_ONLY");
	unsigned long count, errors = 0, unneeded = 0, faults = 0;
	static struct outcome first, outcome;

	made = mmap(NULL, sizeof(*made), PROT_READ | PROT_WRITE,
	    MAP_SHARED | MAP_ANON, -1, 0);
	if (only != NULL) {
		failing = strtoul(only, NULL, 10);
		return (__real_main(argc, argv));
	}
	run(&first, argc, argv);
	if (first.status != 0) {
		printf("it fails with all its memory: %s", first.messages);
		return (1);
	}
	for (count = *made, failing = 1; failing <= count; failing++) {
		run(&outcome, argc, argv);
		if (is_clean_error(&outcome, &first))
			errors++;
		else if (outcome.status == 0 && outcome.crc == first.crc &&
		    outcome.result_crc == first.result_crc)
			unneeded++;
		else if (faults++ < FAULTS_SHOWN)
			printf(
			    "ALLOCFAIL_ONLY=%lu: wait status %#x, not out of memory or the same output\n%s",
			    failing, outcome.status, outcome.messages);
	}
	printf("%lu allocations: %lu errors, %lu not needed, %lu faults\n",
	    count, errors, unneeded, faults);
	return (faults > 0 || errors == 0);
}
/* NOLINTEND(bugprone-reserved-identifier) */
