/* SPDX-License-Identifier: BSD-2-Clause */
/* Sizes symbols, chooses among aliases, and links copies to functions. */
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/radix_sort.h"

#include "demangle.h"
#include "symbols.h"

bool
symbols_add(struct symbols *symbols, struct symbol symbol)
{
	if (symbol.start + symbol.size < symbol.start)
		return (true);
	return (symbols->count < UINT32_MAX &&
	    ARRAY_ADD(symbols->all, symbols->count, &symbol));
}

/* A C library's public name is often the weak alias of a global _name. */
static int
by_rank(const struct symbol *a, const struct symbol *b)
{
	int order = COMPARE(a->type, b->type);

	if (order == 0 &&
	    (a->visibility > SYMBOL_WEAK || b->visibility > SYMBOL_WEAK))
		order = COMPARE(a->visibility, b->visibility);
	if (order == 0)
		order = COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
	return (order != 0 ? order : COMPARE(a->visibility, b->visibility));
}

static int
by_preference(const struct symbol *a, const struct symbol *b)
{
	int order = by_rank(a, b);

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

static bool
sort_by_start(struct symbols *symbols)
{
	struct symbol *sorted = NULL;
	struct radix_sort sort;

	if (radix_sort_start(&sort, symbols->count) &&
	    (sorted = array_new(sort.count, sizeof(*sorted))) != NULL) {
		for (uint32_t i = 0; i < sort.count; i++)
			sort.items[i].key = symbols->all[i].start;
		radix_sort_by_key(&sort);
		for (uint32_t i = 0; i < sort.count; i++)
			sorted[i] = symbols->all[sort.items[i].row];
		free(symbols->all);
		symbols->all = sorted;
	}
	radix_sort_release(&sort);
	return (sorted != NULL);
}

/*
 * Sorts the symbols that have one start, and makes a span of each sized one
 * that has no better alias.
 */
static bool
make_spans(struct symbols *symbols)
{
	struct symbol *all = symbols->all;

	for (size_t first = 0, end = 0; first < symbols->count; first = end) {
		while (end < symbols->count &&
		    all[end].start == all[first].start)
			end++;
		qsort(all + first, end - first, sizeof(*all),
		    by_extent_and_preference);
	}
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

/* How many symbols may lie between a copy and its exported original. */
#define NEIGHBOURS_MAX 4096

struct name_key {
	const char *name;
	size_t length;
	uint32_t source;
	bool is_copy;
	const struct symbol *symbol;
};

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

	if (order == 0)
		order = COMPARE(a->is_copy, b->is_copy);
	return (order != 0 ? order : COMPARE(a->symbol, b->symbol));
}

static size_t
lower_bound(const struct name_key *keys, size_t count, struct name_key key)
{
	size_t at;

	BISECT(at, 0, count, by_name_and_source(&keys[at], &key) < 0);
	return (at);
}

/* The first key with the name and the source of `key`, or NULL. */
static const struct name_key *
find_key(const struct name_key *keys, size_t count, struct name_key key)
{
	size_t at = lower_bound(keys, count, key);

	return (at < count && by_name_and_source(&keys[at], &key) == 0 ?
		&keys[at] :
		NULL);
}

/*
 * Prefers a static function of the same file, then the exported one (source 0),
 * then the only one of that name, since linkers make hidden functions local.
 */
static const struct symbol *
find_hot_part(const struct name_key *keys, size_t count, struct name_key part)
{
	const struct name_key *own = find_key(keys, count, part);
	size_t at, end;

	if (own != NULL)
		return (own->symbol);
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

/* Whether no static function of another source file lies between the two. */
static bool
are_neighbours(const struct symbol *copy, const struct symbol *exported)
{
	const struct symbol *at = MIN(copy, exported);
	const struct symbol *end = MAX(copy, exported);

	if (end - at > NEIGHBOURS_MAX)
		return (false);
	while (at < end && (at->source == 0 || at->source == copy->source))
		at++;
	return (at == end);
}

/*
 * A static function may exist only as copies, and an exported namesake is then
 * another function.
 */
static const struct symbol *
find_original(const struct name_key *keys, size_t count, struct name_key copy)
{
	const struct name_key *own = find_key(keys, count, copy), *exported;

	copy.source = 0;
	exported = find_key(keys, count, copy);
	if (own != NULL && own->is_copy && exported != NULL &&
	    are_neighbours(copy.symbol, exported->symbol))
		return (exported->symbol);
	return (own == NULL ? NULL : own->symbol);
}

/* With `by_original`, a copy has the key of the function that it copies. */
static struct name_key *
sorted_keys(const struct symbols *symbols, bool by_original)
{
	struct name_key *keys = array_new(symbols->count, sizeof(*keys));

	for (size_t i = 0; keys != NULL && i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->all[i];
		struct symbol_parts parts = symbol_parts_of(symbol->name);
		bool is_copy = by_original && parts.original < parts.owner &&
		    parts.owner == parts.whole;

		keys[i] = (struct name_key){ .name = symbol->name,
			.length = is_copy ? parts.original :
					    strlen(symbol->name),
			.source = symbol->source,
			.is_copy = is_copy,
			.symbol = symbol };
	}
	if (keys != NULL)
		qsort(keys, symbols->count, sizeof(*keys), in_order);
	return (keys);
}

/* Sets hot_part of each piece, and original of each copy. */
static bool
link_to_functions(struct symbols *symbols)
{
	struct name_key *keys[2] = { NULL, NULL }; /* for pieces, for copies */
	bool ok = true;

	for (size_t i = 0; ok && i < symbols->count; i++) {
		struct symbol *symbol = &symbols->all[i];
		struct symbol_parts parts = symbol_parts_of(symbol->name);
		bool is_copy = parts.owner == parts.whole;
		struct name_key key = { .name = symbol->name,
			.length = is_copy ? parts.original : parts.owner,
			.source = symbol->source,
			.symbol = symbol };
		const struct symbol *function;

		if (key.length == parts.whole ||
		    symbol->name[parts.whole] != '\0')
			continue;
		if (keys[is_copy] == NULL)
			keys[is_copy] = sorted_keys(symbols, is_copy);
		if (!(ok = keys[is_copy] != NULL))
			break;
		function = (is_copy ?
			find_original :
			find_hot_part)(keys[is_copy], symbols->count, key);
		if (function != NULL && function->size > 0)
			*(is_copy ? &symbol->original :
				    &symbol->hot_part) = symbols_find(symbols,
			    function->start);
	}
	free(keys[0]);
	free(keys[1]);
	return (ok);
}

bool
symbols_finish(struct symbols *symbols, const struct spans *functions)
{
	if (!sort_by_start(symbols) || !make_spans(symbols) ||
	    (give_sizes(symbols, functions) && !make_spans(symbols)))
		return (false);
	return (link_to_functions(symbols));
}

struct symbol *
symbols_next_alias(const struct symbols *symbols, struct symbol *symbol)
{
	return (symbol + 1 < symbols->all + symbols->count &&
		    by_extent(symbol, symbol + 1) == 0 ?
		symbol + 1 :
		NULL);
}

bool
symbol_is_public_name_of(const struct symbol *symbol,
    const struct symbol *alias)
{
	return (by_rank(symbol, alias) < 0 &&
	    strstr(alias->name, symbol->name + strspn(symbol->name, "_")) !=
		NULL);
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
