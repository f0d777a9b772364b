/* The other helper, the header once more, and a function that is inlined and not. */
#include "parts.h"

__attribute__((noinline)) static int helper(int n) { return sink - n * 9; }

__attribute__((always_inline)) extern inline int both(int n) { return helper(n) + 2; }

int
twin(int n)
{
	int a = shared(n);
	return a + both(a);
}
