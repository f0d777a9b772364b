/* Gives every symbol a size, chooses among aliases, and finds one by vaddr. */
#include <string.h>

#include "libpmclog/support/array.h"

#include "coldparts.h"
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

static void
sort(struct symbols *symbols)
{
	if (symbols->count > 0)
		qsort(symbols->all, symbols->count, sizeof(struct symbol),
		    by_extent_and_preference);
}

/* Makes a span of each sized symbol that is not the alias of a better one. */
static bool
make_spans(struct symbols *symbols)
{
	const struct symbol *all = symbols->all;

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
 * function. In a stripped file the next one may be gone, so there the unwinding
 * data must say where it ends.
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
	if (symbol->lacks_siblings)
		return (0);
	return (MIN(next, spans_next_start(functions, symbol->start)));
}

/* Returns whether any got one. */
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

bool
symbols_finish(struct symbols *symbols, const struct spans *functions)
{
	sort(symbols);
	if (!make_spans(symbols))
		return (false);
	if (give_sizes(symbols, functions)) {
		sort(symbols);
		if (!make_spans(symbols))
			return (false);
	}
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
