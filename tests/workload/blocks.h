/* Allocations that a compiler leaves as they are written. */
#pragma once

#define MIB ((size_t)1 << 20)

/* Other files may call it, so it keeps its name. */
#define SITE(name)       \
	void name(void); \
	__attribute__((noinline)) void name(void)

__attribute__((always_inline)) static inline void *
used(void *block)
{
	static void *volatile last;

	last = block;
	(void)last;
	__asm__ volatile("" : : : "memory");
	return (block);
}
