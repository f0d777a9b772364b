/*
 * phases ROUNDS FACTOR: does a fixed amount of work in so many rounds, with
 * FACTOR times the work in hash(), which otherwise takes about a fifth.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#define STEPS 24000000
#define SORTED 400000
#define COPIES 1000

#define NOINLINE __attribute__((noinline))

static volatile unsigned long sink;

#define SPINNER(name)                             \
	static NOINLINE void name(long steps)     \
	{                                         \
		unsigned long x = __LINE__;       \
                                                  \
		for (long i = 0; i < steps; i++)  \
			sink = x = x * 69069 + 1; \
	}

SPINNER(parse)
SPINNER(hash)
SPINNER(emit)

static int
by_value(const void *left, const void *right)
{
	return (*(const int *)left - *(const int *)right);
}

static NOINLINE void
sort(long count)
{
	static int values[SORTED];

	for (long i = 0; i < count; i++)
		values[i] = (int)((unsigned)i * 2654435761U % 100003);
	qsort(values, count, sizeof(*values), by_value);
}

static NOINLINE void
copy(long count)
{
	static char from[1 << 20], to[1 << 20];

	for (long i = 0; i < count; i++) {
		from[i] = (char)sink;
		memcpy(to, from, sizeof(to));
		sink = (unsigned char)to[sink % sizeof(to)];
	}
}

int
main(int argc, char **argv)
{
	long rounds = argc == 3 ? strtol(argv[1], NULL, 10) : 0;

	if (rounds < 1)
		errx(1, "usage: phases ROUNDS FACTOR");
	for (long i = 0; i < rounds; i++) {
		parse(3 * (STEPS / rounds));
		hash((long)(2 * strtod(argv[2], NULL) * STEPS) / rounds);
		emit(2 * (STEPS / rounds));
		sort(SORTED / rounds);
		copy(COPIES / rounds);
	}
	return (0);
}
