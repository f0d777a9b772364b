/* Sorts symbols, chooses among aliases, and finds the one at a vaddr. */
#include <string.h>

#include "compat/array.h"

#include "symbols.h"

struct symbol {
	struct pmcimage_symbol public;
	enum visibility visibility;
	/* The nearest earlier symbol that ends later, as an entry point has. */
	const struct symbol *outer;
};

bool
symbols_add(struct symbols *symbols, const char *name, uint64_t start,
    uint64_t size, enum visibility visibility)
{
	struct symbol *all;
	char *copy;

	if (start + size <= start)
		return (true);
	all = array_room(symbols->all, symbols->count, sizeof(*all));
	if (all == NULL)
		return (false);
	symbols->all = all;
	if ((copy = strdup(name)) == NULL)
		return (false);
	all[symbols->count++] = (struct symbol){ { copy, start, start + size },
		visibility, NULL };
	return (true);
}

/* A C library's public name is often the weak alias of a global _name. */
static int
by_preference(const struct symbol *a, const struct symbol *b)
{
	const char *a_name = a->public.name, *b_name = b->public.name;
	int order = COMPARE(a->visibility == SYMBOL_LOCAL,
	    b->visibility == SYMBOL_LOCAL);

	if (order == 0)
		order = COMPARE(strspn(a_name, "_"), strspn(b_name, "_"));
	if (order == 0)
		order = COMPARE(a->visibility, b->visibility);
	return (order != 0 ? order : strcmp(a_name, b_name));
}

static int
by_extent(const struct symbol *a, const struct symbol *b)
{
	if (a->public.start != b->public.start)
		return (COMPARE(a->public.start, b->public.start));
	return (COMPARE(b->public.end, a->public.end));
}

static int
by_extent_and_preference(const void *a, const void *b)
{
	int order = by_extent(a, b);

	return (order != 0 ? order : by_preference(a, b));
}

void
symbols_finish(struct symbols *symbols)
{
	struct symbol *all = symbols->all;
	size_t kept = 0;

	if (symbols->count == 0)
		return;
	qsort(all, symbols->count, sizeof(*all), by_extent_and_preference);
	for (size_t i = 0; i < symbols->count; i++) {
		const struct symbol *outer = kept > 0 ? &all[kept - 1] : NULL;

		if (outer != NULL && by_extent(outer, &all[i]) == 0) {
			free((char *)all[i].public.name);
			continue;
		}
		while (outer != NULL && outer->public.end <= all[i].public.end)
			outer = outer->outer;
		all[kept] = all[i];
		all[kept++].outer = outer;
	}
	symbols->count = kept;
}

const struct pmcimage_symbol *
symbols_find(const struct symbols *symbols, uint64_t vaddr)
{
	size_t low = 0, high = symbols->count;
	const struct symbol *symbol;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->all[middle].public.start <= vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	symbol = low > 0 ? &symbols->all[low - 1] : NULL;
	while (symbol != NULL && symbol->public.end <= vaddr)
		symbol = symbol->outer;
	return (symbol == NULL ? NULL : &symbol->public);
}

void
symbols_release(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++)
		free((char *)symbols->all[i].public.name);
	free(symbols->all);
	*symbols = (struct symbols){ 0 };
}
