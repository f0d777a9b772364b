/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A hook calls the real function and keeps no state across that call, so an
 * exception may pass through it. Programs keep pointers to hooks, which must
 * therefore work for good.
 */
#include <stdint.h>

#include "hooks.h"
#include "live.h"
#include "sampling.h"

/* How C++ spells size_t in a symbol. */
#if UINTPTR_MAX > UINT32_MAX
#define Z "m"
#else
#define Z "j"
#endif
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

/*
 * A shape has a list of parameters, one of arguments, and the size asked for.
 */
#define SIZE (size_t n), (n), n
#define COUNT_SIZE (size_t m, size_t n), (m, n), (m * n)
#define ALIGN_SIZE (size_t a, size_t n), (a, n), n
#define SIZE_INT (size_t n, int a), (n, a), n
#define SIZE_ALIGN (size_t n, size_t a), (n, a), n
#define SIZE_TAG (size_t n, void *t), (n, t), n
#define SIZE_ALIGN_TAG (size_t n, size_t a, void *t), (n, a, t), n
#define BLOCK (void *p), (p), 0
#define BLOCK_INT (void *p, int a), (p, a), 0
#define BLOCK_TAG (void *p, void *t), (p, t), 0
#define BLOCK_SIZE (void *p, size_t n), (p, n), n
#define BLOCK_COUNT_SIZE (void *p, size_t m, size_t n), (p, m, n), product(m, n)
#define BLOCK_SIZE_INT (void *p, size_t n, int a), (p, n, a), n
#define BLOCK_SIZE_ALIGN (void *p, size_t n, size_t a), (p, n, a), n
#define BLOCK_ALIGN_TAG (void *p, size_t a, void *t), (p, a, t), 0
#define RESULT_ALIGN_SIZE (void **r, size_t a, size_t n), (r, a, n), n

/* clang-format off */
#define ALL_HOOKS(X) \
	X(GIVES, malloc, "malloc", SIZE) \
	X(GIVES, calloc, "calloc", COUNT_SIZE) \
	X(GIVES, aligned_alloc, "aligned_alloc", ALIGN_SIZE) \
	X(GIVES, memalign, "memalign", ALIGN_SIZE) \
	X(GIVES, valloc, "valloc", SIZE) \
	X(GIVES, pvalloc, "pvalloc", SIZE) \
	X(GIVES, mallocx, "mallocx", SIZE_INT) \
	X(STORES, posix_memalign, "posix_memalign", RESULT_ALIGN_SIZE) \
	X(MOVES, realloc, "realloc", BLOCK_SIZE) \
	X(MOVES, reallocarray, "reallocarray", BLOCK_COUNT_SIZE) \
	X(MOVES, rallocx, "rallocx", BLOCK_SIZE_INT) \
	X(FREES, free, "free", BLOCK) \
	X(FREES, free_sized, "free_sized", BLOCK_SIZE) \
	X(FREES, free_aligned_sized, "free_aligned_sized", BLOCK_SIZE_ALIGN) \
	X(FREES, dallocx, "dallocx", BLOCK_INT) \
	X(FREES, sdallocx, "sdallocx", BLOCK_SIZE_INT) \
	OPERATORS(X, object, "_Znw", "_Zdl") \
	OPERATORS(X, array, "_Zna", "_Zda")

#define OPERATORS(X, id, NEW, DELETE) \
	X(GIVES, new_##id, NEW Z, SIZE) \
	X(GIVES, new_##id##_nothrow, NEW Z NOTHROW, SIZE_TAG) \
	X(GIVES, new_##id##_aligned, NEW Z ALIGNED, SIZE_ALIGN) \
	X(GIVES, new_##id##_aligned_nothrow, NEW Z ALIGNED NOTHROW, SIZE_ALIGN_TAG) \
	X(FREES, delete_##id, DELETE "Pv", BLOCK) \
	X(FREES, delete_##id##_nothrow, DELETE "Pv" NOTHROW, BLOCK_TAG) \
	X(FREES, delete_##id##_sized, DELETE "Pv" Z, BLOCK_SIZE) \
	X(FREES, delete_##id##_aligned, DELETE "Pv" ALIGNED, BLOCK_SIZE) \
	X(FREES, delete_##id##_aligned_nothrow, DELETE "Pv" ALIGNED NOTHROW, BLOCK_ALIGN_TAG) \
	X(FREES, delete_##id##_sized_aligned, DELETE "Pv" Z ALIGNED, BLOCK_SIZE_ALIGN)

#define CALL(id, arguments) ((__typeof__(hook_##id) *)real_##id) arguments
#define COUNTED(block, size) \
	(sampling_passes(size) ? (block) : \
	    sampling_record(block, size, __builtin_return_address(0)))

#define GIVES(id, parameters, arguments, size) \
	static void *hook_##id parameters { \
		void *block = CALL(id, arguments); \
		return (COUNTED(block, size)); \
	}

#define STORES(id, parameters, arguments, size) \
	static int hook_##id parameters { \
		int error = CALL(id, arguments); \
		if (error == 0) \
			(void)COUNTED(*r, size); \
		return (error); \
	}

/*
 * Another thread may get the old address at once, so its slot is emptied first.
 */
#define MOVES(id, parameters, arguments, size) \
	static void *hook_##id parameters { \
		struct lifted old = live_may_have(p) ? live_lift(p) : NONE_LIFTED; \
		void *block = CALL(id, arguments); \
		if (old.slot != PROBE_NO_SLOT) \
			live_finish(old, block == NULL && (size) != 0); \
		return (COUNTED(block, size)); \
	}

/* The slow half is apart, so that the quick one needs no frame. */
#define FREES(id, parameters, arguments, size) \
	static void hook_##id parameters; \
	__attribute__((noinline, cold)) static void forget_##id parameters { \
		live_forget(p); \
		CALL(id, arguments); \
	} \
	static void hook_##id parameters { \
		if (live_may_have(p)) \
			forget_##id arguments; \
		else \
			CALL(id, arguments); \
	}

#define DEFINE(kind, id, name, ...) \
	static any_function *real_##id; \
	kind(id, __VA_ARGS__)
#define ROW(kind, id, name, ...) { name, (any_function *)hook_##id, &real_##id },

/* One that overflows must not look like a request to free. */
static size_t
product(size_t count, size_t size)
{
	return (__builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size);
}

ALL_HOOKS(DEFINE)

const struct hook hooks[] = { ALL_HOOKS(ROW) { 0 } };

_Static_assert(sizeof(hooks) <= HOOKS_MAX * sizeof(hooks[0]), "too many hooks");
/* clang-format on */
