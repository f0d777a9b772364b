/* Inlined calls, a cold part, a static function with a namesake, and dead code. */
#include "parts.h"

#define FN __attribute__((noinline))
volatile int sink;
int twin(int);

FN __attribute__((cold)) int complain(int n) { return sink = n + 1; }
FN static int helper(int n) { return sink + n * 7; }

static inline __attribute__((always_inline)) int
grumble(int n)
{
	return complain(n) * 5;
}

FN int
work(int n)
{
	if (__builtin_expect(n == sink, 0))
		sink = grumble(n);
	return shared(n) + 1;
}

/* Never called. Were it left at address 0, it would cover the others. */
#define TEN(x) x x x x x x x x x x
static inline __attribute__((always_inline)) void ghost(void) { TEN(TEN(sink++;)) }
void dead(void) { ghost(); ghost(); }

int both(int);
FN void _start(void) { sink = work(sink); sink = helper(sink); sink = twin(sink); sink = both(sink); for (;;) ; }
