/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Follows the call before a return address, by the rules in docs/addresses.md.
 */
#include "libimage/image/space.h"
#include "libpmclog/support/array.h"

#include "links.h"
#include "machinecode.h"

#define SITE_BITS 16
#define ANSWER_BITS 14

/* The search for a way to the callee gives up after this many exits. */
#define EXITS_MAX 8192
#define VISITS_MAX 32

/* In a space with more, a call by name may go anywhere. */
#define MAPPINGS_MAX 1024

#define STUB_SUFFIX "@plt"

/* The ways in which a function may have come to the callee. */
#define WAY_JUMP 0x1
#define WAY_CALL 0x2
#define WAY_UNKNOWN_JUMP 0x4
#define WAY_UNKNOWN_CALL 0x8	 /* its own indirect call */
#define WAY_FRAMELESS_CALLS 0x10 /* through other functions with no frame */

/* return address -> the function that it calls directly, if any */
struct site {
	const struct pmcimage *image;
	uint64_t vaddr;
	uint64_t start, end; /* equal if the target is in another image */
};

#define NO_DIRECT_CALL UINT64_MAX

struct located_function {
	struct pmcimage *image;
	struct function_bounds bounds;
};

/* (return address, the callee's function) -> the answer */
struct cached_link {
	const struct pmcimage *image, *callee_image;
	uint64_t vaddr, callee_start, callee_end;
	/* Of the space in which a name was looked up, or 0. */
	uint64_t digest;
	struct link link;
	unsigned ways;	 /* for LINK_SKIPPED */
	bool is_certain; /* that the call goes to link.other */
};

struct link_cache {
	struct site sites[1 << SITE_BITS];
	struct cached_link answers[1 << ANSWER_BITS];
	bool out_of_memory;
};

/* A search for the ways to one callee. */
struct way_search {
	struct located_function callee;
	bool *out_of_memory;
	size_t exits_left;
	struct visited {
		const struct function *function;
		bool is_after_call;
	} visits[VISITS_MAX];
	size_t visit_count;
};

/* What a target turned out to be. */
struct destination {
	enum {
		GOES_ANYWHERE,	/* by an indirect call or an ifunc */
		GOES_ELSEWHERE, /* to a name that the image does not have */
		GOES_TO_CALLEE,
		GOES_TO_OTHER
	} kind;
	struct located_function other;
	const char *name; /* if it went by one */
	size_t name_length;
	bool has_namesake;
};

struct link_cache *
link_cache_new(void)
{
	return (calloc(1, sizeof(struct link_cache)));
}

void
link_cache_free(struct link_cache *cache)
{
	free(cache);
}

bool
link_cache_failed(const struct link_cache *cache)
{
	return (cache->out_of_memory);
}

static size_t
slot_of(const void *image, uint64_t vaddr, unsigned bits)
{
	return ((vaddr + (uintptr_t)image) * 0x9e3779b97f4a7c15 >> (64 - bits));
}

static bool
is_callee(const struct way_search *search, struct located_function function)
{
	return (function.image == search->callee.image &&
	    function.bounds.entry == search->callee.bounds.entry);
}

static struct located_function
function_at(struct pmcimage *image, uint64_t vaddr, bool *out_of_memory)
{
	return ((struct located_function){ .image = image,
	    .bounds = machine_code_bounds(image, vaddr, out_of_memory) });
}

/* A module may be linked to any of the kernel's symbols. */
static bool
is_linkable(const struct pmcimage *image, const struct symbol *symbol)
{
	return (symbol->visibility != SYMBOL_LOCAL ||
	    symbol->type == SYMBOL_IFUNC || image->info.kind != PMCIMAGE_USER);
}

/* Looks up a name in one image. A name may have several versions. */
static struct destination
look_up(const struct way_search *search, struct pmcimage *image,
    const char *name, size_t length)
{
	struct destination found = { .kind = GOES_ELSEWHERE,
		.name = name,
		.name_length = length };
	const struct symbol *const *symbols;
	size_t count = machine_code_symbols(image, name, length, &symbols,
	    search->out_of_memory);

	for (size_t i = 0; i < MIN(count, VISITS_MAX); i++) {
		struct located_function function;

		if (!is_linkable(image, symbols[i]))
			continue;
		function = function_at(image, symbols[i]->start,
		    search->out_of_memory);
		if (symbols[i]->type == SYMBOL_IFUNC)
			return ((struct destination){ .kind = GOES_ANYWHERE });
		if (is_callee(search, function))
			return ((struct destination){ .kind = GOES_TO_CALLEE });
		if (found.kind == GOES_ELSEWHERE)
			found.other = function;
		found.kind = GOES_TO_OTHER;
		found.has_namesake |= function.bounds.start !=
		    found.other.bounds.start;
	}
	return (found);
}

/* A retpoline is an indirect call that looks like a direct one. */
static bool
is_retpoline(const char *name)
{
	static const char *const prefixes[] = { "__llvm_retpoline_",
		"__x86_indirect_thunk" };

	for (size_t i = 0; i < nitems(prefixes); i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return (true);
	return (false);
}

/* The length of the name that a stub of the PLT stands for, or 0. */
static size_t
stub_name_length(const struct symbol *symbol)
{
	const char *suffix = symbol == NULL ? NULL : strrchr(symbol->name, '@');

	return (suffix != NULL && strcmp(suffix, STUB_SUFFIX) == 0 ?
		(size_t)(suffix - symbol->name) :
		0);
}

/* A name is looked up only in the callee's image. */
static struct destination
resolve(const struct way_search *search, struct pmcimage *image,
    struct target target, bool is_call)
{
	struct destination anywhere = { .kind = GOES_ANYWHERE };
	struct located_function function;
	const struct symbol *symbol;

	if (target.kind == TARGET_INDIRECT)
		return (anywhere);
	if (target.kind == TARGET_NAME)
		return (look_up(search, search->callee.image, target.name,
		    strlen(target.name)));
	function = function_at(image, target.vaddr, search->out_of_memory);
	symbol = function.bounds.symbol;
	if (function.bounds.start == function.bounds.end)
		return (anywhere);
	if (is_callee(search, function))
		return ((struct destination){ .kind = GOES_TO_CALLEE });
	if (stub_name_length(symbol) > 0)
		return (look_up(search, search->callee.image, symbol->name,
		    stub_name_length(symbol)));
	if ((is_call && function.bounds.start != target.vaddr) ||
	    (symbol != NULL && is_retpoline(symbol->name)))
		return (anywhere);
	return ((struct destination){ .kind = GOES_TO_OTHER,
	    .other = function });
}

static bool
was_visited(const struct way_search *search, struct visited visit)
{
	for (size_t i = 0; i < search->visit_count; i++)
		if (search->visits[i].function == visit.function &&
		    search->visits[i].is_after_call <= visit.is_after_call)
			return (true);
	return (false);
}

/*
 * The ways to the callee through one exit of a function in `image`. Behind a
 * call, a function with a frame would have left its own return address in the
 * chain, so only its jumps are followed.
 */
static unsigned
/* NOLINTNEXTLINE(misc-no-recursion): VISITS_MAX bounds it */
ways_through(struct way_search *search, struct pmcimage *image,
    const struct function_exit *exit, bool is_after_call)
{
	struct visited visit = { .is_after_call = is_after_call ||
		    exit->is_call };
	unsigned unknown = visit.is_after_call ? WAY_FRAMELESS_CALLS :
						 WAY_UNKNOWN_JUMP;
	struct destination to = resolve(search, image, exit->target,
	    exit->is_call);
	unsigned ways = 0;

	if (to.kind == GOES_TO_CALLEE)
		return (visit.is_after_call ? WAY_CALL : WAY_JUMP);
	if (to.kind == GOES_ANYWHERE && exit->is_call && !is_after_call)
		return (WAY_UNKNOWN_CALL);
	if (to.kind != GOES_TO_OTHER || (is_after_call && exit->is_call))
		return (unknown);
	visit.function = machine_code_function(to.other.image, to.other.bounds,
	    search->out_of_memory);
	if (!visit.function->is_decoded || search->visit_count == VISITS_MAX)
		return (unknown);
	if (was_visited(search, visit))
		return (0);
	search->visits[search->visit_count++] = visit;
	for (size_t i = 0; i < visit.function->exit_count; i++) {
		const struct function_exit *next = &visit.function->exits[i];

		if (search->exits_left == 0)
			return (ways | unknown);
		search->exits_left--;
		if (!visit.is_after_call || !next->is_call ||
		    !visit.function->has_frame)
			ways |= ways_through(search, to.other.image, next,
			    visit.is_after_call);
	}
	return (ways);
}

/*
 * Finds the ways from the called function to the callee. If just one of its
 * exits can have been taken, the place is in that instruction, and otherwise at
 * the function's start.
 */
static void
find_ways(struct way_search *search, struct located_function called,
    struct cached_link *answer)
{
	const struct function *function = machine_code_function(called.image,
	    called.bounds, search->out_of_memory);
	struct pmcimage_place place = { .image = called.image,
		.vaddr = called.bounds.start,
		.is_inferred = true };
	uint64_t taken = 0;
	size_t candidates = 0;

	if (function->is_trampoline)
		return;
	answer->link = (struct link){ .kind = LINK_SKIPPED, .other = place };
	if (!function->is_decoded || function->exit_count > EXITS_MAX) {
		answer->ways = WAY_UNKNOWN_JUMP;
		return;
	}
	for (size_t i = 0; i < function->exit_count; i++) {
		unsigned ways;

		search->visits[0] = (struct visited){ .function = function };
		search->visit_count = 1;
		ways = ways_through(search, called.image, &function->exits[i],
		    false);
		answer->ways |= ways;
		candidates += (ways & ~WAY_FRAMELESS_CALLS) != 0;
		if ((ways & (WAY_CALL | WAY_JUMP)) != 0)
			taken = function->exits[i].end;
	}
	if (candidates == 1 && taken != 0 && search->exits_left > 0) {
		answer->link.other.vaddr = taken - 1;
		answer->link.other.is_return = true;
	}
}

/*
 * Looks for a name in all the images of a space. `in_callee` is what the
 * callee's image has, which outranks the others.
 */
static struct destination
look_up_everywhere(const struct way_search *search,
    const struct pmcimage_space *space, struct destination in_callee)
{
	struct destination found = in_callee;
	const struct mapping *mapping;
	uint64_t pc = 0;

	if (space_size(space) > MAPPINGS_MAX)
		return ((struct destination){ .kind = GOES_ANYWHERE });
	while ((mapping = space_overlap(space, pc, UINT64_MAX)) != NULL) {
		struct destination next;

		pc = mapping->end;
		if (mapping->image == search->callee.image ||
		    mapping->image == found.other.image)
			continue;
		next = look_up(search, mapping->image, in_callee.name,
		    in_callee.name_length);
		if (next.kind == GOES_ELSEWHERE)
			continue;
		if (in_callee.kind == GOES_TO_OTHER)
			found.has_namesake = true;
		else if (found.kind == GOES_ELSEWHERE &&
		    next.kind == GOES_TO_OTHER)
			found = next;
		else
			return ((struct destination){ .kind = GOES_ANYWHERE });
	}
	return (found);
}

/* A stub's first call goes to the head of the PLT and to rtld instead. */
static bool
may_be_binding(struct located_function callee, const struct pmcimage *caller)
{
	return (strncmp(callee.image->info.name, "ld-", strlen("ld-")) == 0 ||
	    (callee.image == caller && callee.bounds.symbol == NULL));
}

static void
find_answer(struct link_cache *cache, const struct pmcimage_space *space,
    struct pmcimage_place caller, struct located_function callee,
    struct cached_link *answer)
{
	struct way_search search = { .callee = callee,
		.out_of_memory = &cache->out_of_memory,
		.exits_left = EXITS_MAX };
	struct destination to;
	struct target target;

	if (machine_code_call_before(caller.image, caller.vaddr + 1, &target,
		search.out_of_memory) != CALL_PRESENT)
		return;
	to = resolve(&search, caller.image, target, true);
	if (to.kind == GOES_TO_CALLEE)
		answer->link.kind = LINK_DIRECT;
	/*
	 * A link register holds the last call's return address till the next.
	 */
	if (to.kind == GOES_TO_CALLEE ||
	    is_callee(&search,
		function_at(caller.image, caller.vaddr, search.out_of_memory)))
		return;
	if (to.name != NULL) {
		/*
		 * The callee's file, if it is missing, may well have the name.
		 */
		if (may_be_binding(callee, caller.image) ||
		    !machine_code_exists(callee.image, search.out_of_memory))
			return;
		answer->digest = space_digest(space);
		to = look_up_everywhere(&search, space, to);
	}
	answer->is_certain = !to.has_namesake;
	if (to.kind == GOES_TO_OTHER &&
	    to.other.bounds.start < to.other.bounds.end)
		find_ways(&search, to.other, answer);
}

const struct pmcimage_space *
links_space_of(struct pmcimage_view view, const struct pmcimage *caller)
{
	return (caller->info.kind == PMCIMAGE_USER ? view.user : view.kernel);
}

static bool
is_answer_to(const struct cached_link *answer, struct pmcimage_place caller,
    struct located_function callee)
{
	return (answer->image == caller.image &&
	    answer->vaddr == caller.vaddr &&
	    answer->callee_image == callee.image &&
	    answer->callee_start == callee.bounds.start &&
	    answer->callee_end == callee.bounds.end);
}

static bool
holds_in(const struct cached_link *answer, const struct pmcimage_space *space)
{
	return (answer->digest == 0 || answer->digest == space_digest(space));
}

static const struct cached_link *
answer_for(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place caller, struct located_function callee)
{
	const struct pmcimage_space *space = links_space_of(view, caller.image);
	uint64_t key = caller.vaddr + 31 * callee.bounds.start;
	struct cached_link *answer =
	    &cache->answers[slot_of(caller.image, key, ANSWER_BITS)];

	/* Programs that share a library each have a slot for its calls by name.
	 */
	if (is_answer_to(answer, caller, callee) && !holds_in(answer, space))
		answer = &cache->answers[slot_of(caller.image,
		    key + space_digest(space), ANSWER_BITS)];
	if (is_answer_to(answer, caller, callee) && holds_in(answer, space))
		return (answer);
	*answer = (struct cached_link){ .image = caller.image,
		.vaddr = caller.vaddr,
		.callee_image = callee.image,
		.callee_start = callee.bounds.start,
		.callee_end = callee.bounds.end };
	find_answer(cache, space, caller, callee, answer);
	return (answer);
}

/* For a direct call whose target, in the caller's image, is not the callee. */
static struct link
check_mismatch(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place caller, struct pmcimage_place callee)
{
	struct located_function function = function_at(callee.image,
	    callee.vaddr, &cache->out_of_memory);
	const struct cached_link *answer = answer_for(cache, view, caller,
	    function);
	struct link link = answer->link;

	if (link.kind != LINK_SKIPPED ||
	    (answer->ways & ~WAY_FRAMELESS_CALLS) != 0)
		return (link);
	if (machine_code_has_frame(callee.image, callee.vaddr,
		&cache->out_of_memory))
		link.kind = LINK_IMPOSSIBLE;
	else if (answer->ways != 0)
		return (link);
	else /* An interrupt enters a function that has no frame. */
		link.kind = !callee.is_return &&
			function.bounds.start < function.bounds.end ?
		    LINK_UNLIKELY :
		    LINK_UNKNOWN;
	if (!answer->is_certain)
		link.kind = LINK_UNKNOWN;
	return (link);
}

static struct site
find_site(struct pmcimage_place caller, bool *out_of_memory)
{
	struct site site = { .image = caller.image, .vaddr = caller.vaddr };
	struct function_bounds bounds;
	struct target target;

	if (machine_code_call_before(caller.image, caller.vaddr + 1, &target,
		out_of_memory) != CALL_PRESENT ||
	    target.kind == TARGET_INDIRECT) {
		site.start = site.end = NO_DIRECT_CALL;
	} else if (target.kind == TARGET_VADDR) {
		bounds = machine_code_bounds(caller.image, target.vaddr,
		    out_of_memory);
		site.start = bounds.start;
		site.end = bounds.end;
	}
	return (site);
}

static inline const struct site *
site_of(struct link_cache *cache, const struct pmcimage_place *caller)
{
	struct site *site =
	    &cache->sites[slot_of(caller->image, caller->vaddr, SITE_BITS)];

	if (site->image != caller->image || site->vaddr != caller->vaddr)
		*site = find_site(*caller, &cache->out_of_memory);
	return (site);
}

/*
 * What the call alone says, which settles most links. LINK_SKIPPED here means
 * that it goes to another function, or to another image.
 */
static inline enum link_kind
kind_by_site(struct link_cache *cache, const struct pmcimage_place *caller,
    const struct pmcimage_place *callee)
{
	const struct site *site;

	if (!caller->is_return || caller->image == NULL ||
	    callee->image == NULL)
		return (LINK_UNKNOWN);
	site = site_of(cache, caller);
	/*
	 * Which of these two holds cannot be predicted, so they share a branch.
	 */
	if (((callee->image == caller->image) &
		(callee->vaddr - site->start < site->end - site->start)) |
	    (site->start == NO_DIRECT_CALL))
		return (site->start == NO_DIRECT_CALL ? LINK_UNKNOWN :
							LINK_DIRECT);
	if (callee->image->info.is_noted ||
	    callee->image->info.kind == PMCIMAGE_JIT)
		return (LINK_UNKNOWN);
	return (LINK_SKIPPED);
}

struct link
link_classify(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place caller, struct pmcimage_place callee)
{
	enum link_kind kind = kind_by_site(cache, &caller, &callee);

	if (kind != LINK_SKIPPED)
		return ((struct link){ .kind = kind });
	return (check_mismatch(cache, view, caller, callee));
}

/* Puts back what the call of places[at] went to, if that is missing. */
static inline void
restore(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place *places, size_t *depth, size_t at)
{
	struct link link;

	if (kind_by_site(cache, &places[at], &places[at - 1]) != LINK_SKIPPED ||
	    *depth == PMCLOG_DEPTH_MAX)
		return;
	link = check_mismatch(cache, view, places[at], places[at - 1]);
	if (link.kind != LINK_SKIPPED)
		return;
	memmove(&places[at + 1], &places[at],
	    ((*depth)++ - at) * sizeof(*places));
	places[at] = link.other;
}

bool
links_restore_leaf(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX], size_t *depth)
{
	if (*depth > 1)
		restore(cache, view, places, depth, 1);
	return (!cache->out_of_memory);
}

bool
links_restore_callers(struct link_cache *cache, struct pmcimage_view view,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX], size_t *depth)
{
	for (size_t at = 2; at < *depth; at++)
		if (!places[at - 1].is_inferred)
			restore(cache, view, places, depth, at);
	return (!cache->out_of_memory);
}
