/* shapes SHAPE: works for a while on a stack that is hard to unwind. */
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <alloca.h>
#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

#define MILLISECONDS 200

/* It keeps its frame and its name. */
#define KEPT __attribute__((noinline, used)) static

static volatile long sink;

KEPT void
leaf(void)
{
	spin(MILLISECONDS);
}

static int
has_time_left(void)
{
	return (clock() < MILLISECONDS * (CLOCKS_PER_SEC / 1000));
}

KEPT void
handler(int number)
{
	leaf();
	sink = number;
}

KEPT void
interrupted(void)
{
	while (sink == 0)
		continue;
}

static void
await_alarm(int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	sigaction(SIGVTALRM, &action, NULL);
	setitimer(ITIMER_VIRTUAL,
	    &(struct itimerval){ .it_value.tv_usec = 10000 }, NULL);
	interrupted();
}

KEPT void
in_handler(void)
{
	await_alarm(0);
}

KEPT void
on_other_stack(void)
{
	stack_t stack = { .ss_size = 1 << 20 };

	stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaltstack(&stack, NULL);
	await_alarm(SA_ONSTACK);
}

KEPT void
through_stubs(void)
{
	while (has_time_left())
		for (int i = 0; i < 100000; i++)
			sink += (toascii)(i);
}

KEPT void
in_vdso(void)
{
	struct timespec now;

	while (has_time_left())
		for (int i = 0; i < 10000; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
}

KEPT void
in_kernel(void)
{
	static char zeros[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	while (has_time_left())
		sink += read(fd, zeros, sizeof(zeros));
}

KEPT void
spawning(void)
{
	char *argv[] = { "true", NULL };
	pid_t child;

	for (int i = 0; i < 20; i++)
		if (posix_spawnp(&child, argv[0], NULL, NULL, argv, environ) ==
		    0)
			waitpid(child, NULL, 0);
}

KEPT void
/* NOLINTNEXTLINE(misc-no-recursion) */
descend(int levels, size_t bytes)
{
	char *room = memset(alloca(bytes), 1, bytes);

	__asm__ volatile("" : : "r"(room) : "memory");
	if (levels > 1)
		descend(levels - 1, bytes);
	else
		leaf();
}

/* Unlike descend(), it has no use for a frame pointer. */
KEPT void
/* NOLINTNEXTLINE(misc-no-recursion) */
page(int levels)
{
	char room[4096];

	__asm__ volatile("" : : "r"(memset(room, 1, sizeof(room))) : "memory");
	if (levels > 1)
		page(levels - 1);
	else
		leaf();
}

KEPT void
ten_pages(void)
{
	page(10);
}

KEPT void
fifty_pages(void)
{
	page(50);
}

KEPT void
many_frames(void)
{
	descend(600, 1);
}

KEPT void
realigned(void)
{
	_Alignas(64) char line[64];

	__asm__ volatile("" : : "r"(line), "r"(alloca(sink + 1)) : "memory");
	descend(2, 100);
}

KEPT void
generated(void)
{
	/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff,
		0xd7, 0x5d, 0xc3 };
	void *memory = mmap(NULL, sizeof(code),
	    PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
	    0);
	void (*function)(void (*)(void));

	memcpy(memory, code, sizeof(code));
	memcpy(&function, &memory, sizeof(function));
	function(leaf);
}

/* It has no table, and its frame pointer is its argument. */
void untabled(const void *data);
__asm__(".text; .type untabled, @function; untabled:"
	"push %rbp; mov %rdi, %rbp; call leaf; pop %rbp; ret;"
	".size untabled, . - untabled");

/* Its data looks like a frame that was called from within handler(). */
KEPT void
misleading(void)
{
	const char *data[64] = { NULL, (const char *)handler + 1 };

	untabled(data);
}

static const struct {
	const char *name;
	void (*function)(void);
} shapes[] = { { "in_handler", in_handler },
	{ "on_other_stack", on_other_stack },
	{ "through_stubs", through_stubs }, { "in_vdso", in_vdso },
	{ "in_kernel", in_kernel }, { "spawning", spawning },
	{ "ten_pages", ten_pages }, { "fifty_pages", fifty_pages },
	{ "many_frames", many_frames }, { "realigned", realigned },
	{ "generated", generated }, { "misleading", misleading } };

int
main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < sizeof(shapes) / sizeof(*shapes);
	     i++)
		if (strcmp(argv[1], shapes[i].name) == 0) {
			shapes[i].function();
			return (0);
		}
	errx(1, "no such shape");
}
