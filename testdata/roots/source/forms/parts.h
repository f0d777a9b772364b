/* Its function is the first of a unit, so this is file 1 of gcc's line table. */
extern volatile int sink;

__attribute__((noinline)) static int from_header(int n) { return n * sink; }

static inline __attribute__((always_inline)) int
shared(int n)
{
	return from_header(n) + 3;
}
