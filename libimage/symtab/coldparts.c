/* Finds the function of a cold part by its name and its source file. */
#include <string.h>

#include "coldparts.h"

#define COLD ".cold"

struct key {
	const char *name;
	size_t length;
	uint32_t source;
	uint64_t start;
	const struct symbol *symbol;
};

/* The length of the function's name in that of a cold part, or else 0. */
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
by_name(const struct key *a, const struct key *b)
{
	if (a->length != b->length)
		return (COMPARE(a->length, b->length));
	return (memcmp(a->name, b->name, a->length));
}

static int
by_name_and_source(const void *left, const void *right)
{
	const struct key *a = left, *b = right;
	int order = by_name(a, b);

	return (order != 0 ? order : COMPARE(a->source, b->source));
}

static int
in_order(const void *left, const void *right)
{
	const struct key *a = left, *b = right;
	int order = by_name_and_source(a, b);

	return (order != 0 ? order : COMPARE(a->symbol, b->symbol));
}

/* The first of the keys that does not come before the given one. */
static size_t
seek(const struct key *keys, size_t count, struct key key)
{
	size_t at;

	BISECT(at, 0, count, by_name_and_source(&keys[at], &key) < 0);
	return (at);
}

/*
 * A static function of the same file, or else the exported one, whose source is
 * 0, or else the only one: linkers make hidden functions local.
 */
static const struct symbol *
function_for(const struct key *keys, size_t count, struct key part)
{
	size_t at = seek(keys, count, part), end;

	if (at < count && by_name_and_source(&keys[at], &part) == 0)
		return (keys[at].symbol);
	part.source = UINT32_MAX;
	end = seek(keys, count, part);
	part.source = 0;
	at = seek(keys, count, part);
	if (at < end &&
	    (keys[at].source == 0 || keys[at].start == keys[end - 1].start))
		return (keys[at].symbol);
	return (NULL);
}

static struct key *
sorted_keys(const struct symbols *symbols)
{
	struct key *keys = array_new(symbols->count, sizeof(*keys));

	for (size_t i = 0; keys != NULL && i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->all[i];

		keys[i] = (struct key){ .name = symbol->name,
			.length = strlen(symbol->name),
			.source = symbol->source,
			.start = symbol->start,
			.symbol = symbol };
	}
	if (keys != NULL)
		qsort(keys, symbols->count, sizeof(*keys), in_order);
	return (keys);
}

bool
join_cold_parts(struct symbols *symbols)
{
	struct key *keys = NULL;

	for (size_t i = 0; i < symbols->count; i++) {
		struct symbol *part = &symbols->all[i];
		struct key key = { .name = part->name,
			.length = stem_length(part->name),
			.source = part->source };
		const struct symbol *function;

		if (key.length == 0)
			continue;
		if (keys == NULL && (keys = sorted_keys(symbols)) == NULL)
			return (false);
		function = function_for(keys, symbols->count, key);
		if (function != NULL && function->size > 0)
			part->whole = symbols_find(symbols, function->start);
	}
	free(keys);
	return (true);
}
