/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A slot that holds the address of a real function gets its hook's. So does the
 * function's entry in the symbol table, from which the loader fills the slots
 * that are bound lazily and those of later libraries, before their constructors
 * run.
 */
#include <sys/mman.h>

#include <unistd.h>

#include "compat/clock.h"

#include "critical_section.h"
#include "dlclose_lock.h"
#include "dynamic.h"
#include "got.h"
#include "hooks.h"
#include "system.h"

/*
 * The loader may have read an entry before the first pass, and store it after.
 */
#define PASSES 2
#define PASS_INTERVAL 10000000

/* A hook whose function some resident defines. */
struct redirection {
	uintptr_t ends[2]; /* the real function, and the hook */
	const struct object *object;
	ElfW(Sym) *symbol;
};

static atomic_bool is_wanted;
static atomic_int passes_left;
static _Atomic uint32_t last_pass; /* in intervals */
static atomic_uint flaws;

/* These belong to the thread that has the dlclose lock. */
static struct redirection redirections[HOOKS_MAX];
static size_t redirection_count;
static bool is_resolved, sees_dlclose, to_hook;

static ElfW(Sym) *
find_definition(const char *name, const struct object **object)
{
	ElfW(Sym) *symbol = NULL;

	for (size_t i = 0;
	     symbol == NULL && (*object = objects_resident(i)) != NULL; i++)
		symbol = dynamic_function(*object, name);
	return (symbol);
}

/*
 * A sanitizer's dlclose may come first, and calls the next. The C library's
 * does not.
 */
static bool
precedes_libc(void)
{
	const struct object *object;

	for (size_t i = 0; (object = objects_resident(i)) != NULL; i++) {
		if (object_segment(object, PT_LOAD, (uintptr_t)precedes_libc) !=
		    NULL)
			return (true);
		if (dynamic_function(object, "getpid") != NULL)
			break;
	}
	return (false);
}

static void
resolve(void)
{
	for (const struct hook *hook = hooks; hook->name != NULL; hook++) {
		const struct object *object;
		ElfW(Sym) *symbol = find_definition(hook->name, &object);
		uintptr_t real;

		if (symbol == NULL)
			continue;
		real = object->bias + symbol->st_value;
		*hook->real = (any_function *)at_address(real);
		redirections[redirection_count++] = (struct redirection){
			.ends = { real, (uintptr_t)hook->function },
			.object = object,
			.symbol = symbol
		};
		if (hook == hooks && object == objects_resident(0))
			flaws |= PROBE_OWN_ALLOCATOR;
	}
	sees_dlclose = precedes_libc();
	is_resolved = true;
}

/* As the loader has left it. It does not protect the last part of a page. */
static int
protection_of(const struct object *object, uintptr_t address,
    uintptr_t page_end)
{
	uint32_t flags = object_segment(object, PT_LOAD, address)->p_flags;
	const ElfW(Phdr) *relro = object_segment(object, PT_GNU_RELRO, address);

	if (relro != NULL &&
	    page_end <= object->bias + relro->p_vaddr + relro->p_memsz)
		return (PROT_READ);
	return (PROT_READ | (flags & PF_W ? PROT_WRITE : 0) |
	    (flags & PF_X ? PROT_EXEC : 0));
}

/* The program may be storing a pointer of its own there. */
static void
replace(const struct object *object, uintptr_t *word, uintptr_t from,
    uintptr_t to)
{
	uintptr_t size = getpagesize(), page = (uintptr_t)word & -size;
	int protection = protection_of(object, (uintptr_t)word, page + size);

	if (mprotect(at_address(page), size, protection | PROT_WRITE) != 0) {
		flaws |= PROBE_UNPATCHED;
		return;
	}
	__atomic_compare_exchange_n(word, &from, to, false, __ATOMIC_SEQ_CST,
	    __ATOMIC_SEQ_CST);
	if ((protection & PROT_WRITE) == 0)
		mprotect(at_address(page), size, protection);
}

static void
patch_slot(const struct object *object, uintptr_t *slot)
{
	uintptr_t value = __atomic_load_n(slot, __ATOMIC_RELAXED);

	for (size_t i = 0; i < redirection_count; i++) {
		if (value == redirections[i].ends[!to_hook]) {
			replace(object, slot, value,
			    redirections[i].ends[to_hook]);
			return;
		}
	}
}

static void
patch_object(const struct object *object)
{
	dynamic_slots(object, patch_slot);
}

static void
patch_symbol(const struct redirection *redirection)
{
	uintptr_t *value = (uintptr_t *)&redirection->symbol->st_value;
	uintptr_t wanted = redirection->ends[to_hook] -
	    redirection->object->bias;

	if (*value != wanted)
		replace(redirection->object, value, *value, wanted);
}

/* Returns false if some objects must wait. */
static bool
make_pass(void)
{
	enum visit visit = VISIT_NEVER;
	const struct object *object;

	if (!is_resolved)
		resolve();
	for (size_t i = 0; i < redirection_count; i++)
		patch_symbol(&redirections[i]);
	for (size_t i = 0; (object = objects_resident(i)) != NULL; i++)
		patch_object(object);
	if (sees_dlclose)
		visit = dlclose_is_running() ? VISIT_LATER :
					       loader_visit(patch_object);
	if (visit == VISIT_NEVER)
		flaws |= PROBE_UNPATCHED;
	return (visit != VISIT_LATER);
}

static uint32_t
interval_now(void)
{
	return ((uint32_t)(host_nanoseconds() / PASS_INTERVAL));
}

/* If another thread has the lock, it sees that the request has changed. */
static void
make_passes(void)
{
	bool done = !is_wanted;

	while (done != is_wanted && dlclose_trylock()) {
		done = to_hook = is_wanted;
		if (make_pass() && done == is_wanted && passes_left > 0)
			passes_left--;
		last_pass = interval_now();
		dlclose_unlock();
	}
}

void
got_redirect(bool to_hooks)
{
	if (to_hooks == is_wanted)
		return;
	is_wanted = to_hooks;
	passes_left = PASSES;
	make_passes();
}

unsigned
got_flaws(void)
{
	return (flaws);
}

void
got_after_fork(void)
{
	if (dlclose_after_fork()) {
		passes_left = PASSES;
		make_passes();
	}
}

void
got_update(bool is_urged)
{
	struct critical_section section;

	if (passes_left <= 0 || (!is_urged && interval_now() - last_pass < 2))
		return;
	critical_begin(&section);
	make_passes();
	critical_end(&section);
}
