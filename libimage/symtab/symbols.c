/* SPDX-License-Identifier: BSD-2-Clause */
/* Sizes symbols, chooses among aliases, and links cold parts to functions. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "symbols.h"

bool
symbols_add(struct symbols *symbols, struct symbol symbol)
{
	if (symbol.start + symbol.size < symbol.start)
		return (true);
	return (ARRAY_ADD(symbols->all, symbols->count, &symbol));
}

/* A C library's public name is often the weak alias of a global _name. */
static int
by_preference(const struct symbol *a, const struct symbol *b)
{
	int order = COMPARE(a->type, b->type);

	if (order == 0 &&
	    (a->visibility > SYMBOL_WEAK || b->visibility > SYMBOL_WEAK))
		order = COMPARE(a->visibility, b->visibility);
	if (order == 0)
		order = COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
	if (order == 0)
		order = COMPARE(a->visibility, b->visibility);
	if (order == 0)
		order = COMPARE(strlen(a->name), strlen(b->name));
	return (order != 0 ? order : strcmp(a->name, b->name));
}

static int
by_extent(const struct symbol *a, const struct symbol *b)
{
	if (a->start != b->start)
		return (COMPARE(a->start, b->start));
	return (COMPARE(b->size, a->size));
}

static int
by_extent_and_preference(const void *a, const void *b)
{
	int order = by_extent(a, b);

	return (order != 0 ? order : by_preference(a, b));
}

/* Sorts, and makes a span of each sized symbol that has no better alias. */
static bool
make_spans(struct symbols *symbols)
{
	const struct symbol *all = symbols->all;

	if (symbols->count > 0)
		qsort(symbols->all, symbols->count, sizeof(*all),
		    by_extent_and_preference);
	spans_release(&symbols->spans);
	for (size_t i = 0; i < symbols->count; i++)
		if ((i == 0 || by_extent(&all[i - 1], &all[i]) != 0) &&
		    !spans_add(&symbols->spans, all[i].start,
			all[i].start + all[i].size, i))
			return (false);
	spans_finish(&symbols->spans);
	return (true);
}

/*
 * A symbol with no size reaches to the next one, unless it is a label inside a
 * function. In a stripped file the next one may be gone, so there .eh_frame
 * must say where it ends.
 */
static uint64_t
end_of(const struct symbols *symbols, const struct symbol *symbol,
    uint64_t next, const struct spans *functions)
{
	const struct span *sized = spans_find(&symbols->spans, symbol->start);
	const struct span *function = spans_find(functions, symbol->start);

	if (sized != NULL)
		return (sized->start == symbol->start &&
			    symbol->type != SYMBOL_LABEL ?
			sized->end :
			0);
	next = MIN(next, symbol->limit);
	if (function != NULL)
		return (MIN(next, function->end));
	if (symbol->is_dynamic)
		return (0);
	return (MIN(next, spans_next_start(functions, symbol->start)));
}

/* Returns whether any symbol got a size. */
static bool
give_sizes(struct symbols *symbols, const struct spans *functions)
{
	uint64_t next = UINT64_MAX, end;
	bool any = false;

	for (size_t i = symbols->count; i-- > 0;) {
		struct symbol *symbol = &symbols->all[i];

		if (i + 1 < symbols->count && symbol[1].start > symbol->start)
			next = symbol[1].start;
		if (symbol->size == 0 &&
		    (end = end_of(symbols, symbol, next, functions)) >
			symbol->start) {
			symbol->size = end - symbol->start;
			any = true;
		}
	}
	return (any);
}

/* Compilers move the unlikely code of f elsewhere, as f.cold or f.cold.1. */
#define COLD ".cold"

struct name_key {
	const char *name;
	size_t length;
	uint32_t source;
	const struct symbol *symbol;
};

/* The length of f in a name like f.cold, or 0 for any other name. */
static size_t
stem_length(const char *name)
{
	const char *dot = strchr(name, '.') == NULL ? NULL : strstr(name, COLD);
	const char *rest;

	if (dot == NULL)
		return (0);
	rest = dot + strlen(COLD);
	if (rest[0] == '.' && rest[1] != '\0')
		rest += 1 + strspn(rest + 1, "0123456789");
	return (rest[0] == '\0' ? (size_t)(dot - name) : 0);
}

static int
by_name_and_source(const void *left, const void *right)
{
	const struct name_key *a = left, *b = right;
	int order = COMPARE(a->length, b->length);

	if (order == 0)
		order = memcmp(a->name, b->name, a->length);
	return (order != 0 ? order : COMPARE(a->source, b->source));
}

static int
in_order(const void *left, const void *right)
{
	const struct name_key *a = left, *b = right;
	int order = by_name_and_source(a, b);

	return (order != 0 ? order : COMPARE(a->symbol, b->symbol));
}

static size_t
lower_bound(const struct name_key *keys, size_t count, struct name_key key)
{
	size_t at;

	BISECT(at, 0, count, by_name_and_source(&keys[at], &key) < 0);
	return (at);
}

/*
 * Prefers a static function of the same file, then the exported one (source 0),
 * then the only one of that name, since linkers make hidden functions local.
 */
static const struct symbol *
find_hot_part(const struct name_key *keys, size_t count, struct name_key part)
{
	size_t at = lower_bound(keys, count, part), end;

	if (at < count && by_name_and_source(&keys[at], &part) == 0)
		return (keys[at].symbol);
	part.source = UINT32_MAX;
	end = lower_bound(keys, count, part);
	part.source = 0;
	at = lower_bound(keys, count, part);
	if (at < end &&
	    (keys[at].source == 0 ||
		keys[at].symbol->start == keys[end - 1].symbol->start))
		return (keys[at].symbol);
	return (NULL);
}

static struct name_key *
sorted_keys(const struct symbols *symbols)
{
	struct name_key *keys = array_new(symbols->count, sizeof(*keys));

	for (size_t i = 0; keys != NULL && i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->all[i];

		keys[i] = (struct name_key){ .name = symbol->name,
			.length = strlen(symbol->name),
			.source = symbol->source,
			.symbol = symbol };
	}
	if (keys != NULL)
		qsort(keys, symbols->count, sizeof(*keys), in_order);
	return (keys);
}

static bool
join_cold_parts(struct symbols *symbols)
{
	struct name_key *keys = NULL;

	for (size_t i = 0; i < symbols->count; i++) {
		struct symbol *part = &symbols->all[i];
		struct name_key key = { .name = part->name,
			.length = stem_length(part->name),
			.source = part->source };
		const struct symbol *function;

		if (key.length == 0)
			continue;
		if (keys == NULL && (keys = sorted_keys(symbols)) == NULL)
			return (false);
		function = find_hot_part(keys, symbols->count, key);
		if (function != NULL && function->size > 0)
			part->hot_part = symbols_find(symbols, function->start);
	}
	free(keys);
	return (true);
}

bool
symbols_finish(struct symbols *symbols, const struct spans *functions)
{
	if (!make_spans(symbols) ||
	    (give_sizes(symbols, functions) && !make_spans(symbols)))
		return (false);
	return (join_cold_parts(symbols));
}

struct symbol *
symbols_find(const struct symbols *symbols, uint64_t vaddr)
{
	const struct span *span = spans_find(&symbols->spans, vaddr);

	return (span == NULL ? NULL : &symbols->all[span->item]);
}

void
symbols_release(struct symbols *symbols)
{
	free(symbols->all);
	spans_release(&symbols->spans);
	pool_release(&symbols->strings);
	*symbols = (struct symbols){ 0 };
}
