/* With labels.s, a library that is linked as FreeBSD's are: with no local symbols. */
volatile int sink;
int first_label(int);

static inline __attribute__((always_inline)) void
touch(int n)
{
	sink += n;
}

static __attribute__((noinline)) int
helper(int n)
{
	touch(n);
	return first_label(n) + 1;
}

int
exported(int n)
{
	return helper(n) + 1;
}
