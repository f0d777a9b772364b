/*
 * mover copy|other|all [PLUGIN]: puts anonymous memory in place of code, as
 * loaders for huge pages do: a copy of a page of the program or of the plugin,
 * other code, or a copy of all the program's code. It then prints a line, and
 * reads a byte before and after it runs that code.
 */
#include <sys/mman.h>

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

#define PAGE ((size_t)4096)
#define ALL (PROT_READ | PROT_WRITE | PROT_EXEC)

/* The linker's marks. */
extern char _init[], etext[]; /* NOLINT(bugprone-reserved-identifier,cert-*) */

/* These two have a page each, and call nothing. */
#define COUNTER(name, step)                                           \
	__attribute__((noinline, section("hot"), aligned(PAGE))) void \
	name(long laps);                                              \
	void name(long laps)                                          \
	{                                                             \
		for (volatile long i = 0; i < laps; i += (step))      \
			continue;                                     \
	}

COUNTER(moved, 1)
COUNTER(other, 2)

static char *
page_of(void (*function)(long))
{
	char *code;

	memcpy(&code, &function, sizeof(code));
	return (code - (size_t)code % PAGE);
}

static void *
anonymous(void *address, size_t size, int flags)
{
	void *memory = mmap(address, size, ALL,
	    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return (memory);
}

/* As Node does: the memory is code before it has any. */
static void
replace_page(char *page, const char *from)
{
	char copy[PAGE];

	memcpy(copy, from, PAGE);
	memcpy(anonymous(page, PAGE, MAP_FIXED), copy, PAGE);
	mprotect(page, PAGE, PROT_READ | PROT_EXEC);
}

/* Code that is running must be replaced in one step. */
static void
replace_all(void)
{
	char *start = _init - (size_t)_init % PAGE;
	size_t size = (etext - start + PAGE - 1) / PAGE * PAGE;

	mremap(memcpy(anonymous(NULL, size, 0), start, size), size, size,
	    MREMAP_MAYMOVE | MREMAP_FIXED, start);
	mprotect(start, size, PROT_READ | PROT_EXEC);
}

int
main(int argc, char **argv)
{
	void (*work)(long) = moved;

	if (argc < 2)
		errx(1, "too few arguments");
	if (argc > 2 &&
	    (*(void **)&work = dlsym(dlopen(argv[2], RTLD_NOW), "thirty")) ==
		NULL)
		errx(1, "%s", dlerror());
	if (strcmp(argv[1], "all") == 0)
		replace_all();
	else
		replace_page(page_of(work),
		    page_of(strcmp(argv[1], "other") == 0 ? other : work));
	puts("moved");
	fflush(stdout);
	getchar();
	while (clock() < CLOCKS_PER_SEC * 3 / 10)
		work(work == moved ? 1000000 : 10);
	getchar();
	return (0);
}
