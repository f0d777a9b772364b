/* SPDX-License-Identifier: BSD-2-Clause */
/* Ranks the parts of names of C++, Rust, Go, Java and JavaScript. */
#include <ctype.h>
#include <errno.h>

#include "libpmclog/support/array.h"

#include "shorten.h"

#define GAP ".."
#define GAP_COLUMNS (sizeof(GAP) - 1)

/* With fewer columns, the start of a word tells more than its two ends. */
#define MIDDLE_CUT_MIN 10

#define ARGUMENT_LEVELS 4
#define QUALIFIER_LEVELS 6

/* In the order in which parts are left out. */
enum rank {
	RANK_ARGUMENTS, /* the deepest; each level above has the next rank */
	RANK_QUALIFIERS = RANK_ARGUMENTS + ARGUMENT_LEVELS, /* the outermost */
	RANK_PREFIX = RANK_QUALIFIERS +
	    QUALIFIER_LEVELS, /* and empty brackets */
	RANK_POSITION,	      /* a file and a line, after the name */
	RANK_DIFFERENCE,      /* from another name with the same last part */
	RANK_OWN
};

#define NO_NAME UINT32_MAX

struct sorted_name {
	char *text;
	uint32_t frame;
	bool has_parts;
	uint32_t own, own_end; /* the function's own name, without arguments */
	uint32_t position; /* where a file and a line start, or the length */
	uint32_t
	    shared; /* bytes in common with the name before, plus 1; or 0 */
	/* The nearest names before and after that share less; or NO_NAME. */
	uint32_t less_before, less_after;
};

static bool
starts_with(const char *text, const char *prefix)
{
	return (strncmp(text, prefix, strlen(prefix)) == 0);
}

static bool
is_in_word(char byte)
{
	return (isalnum((unsigned char)byte) || byte == '_' || byte == '$' ||
	    (byte & 0x80) != 0);
}

/* A token is a word, an operator's name, a "::", a "->", or one other byte. */
static size_t
token_size(const char *at)
{
	static const char *const signs[] = { "<=>", "<<", ">>", "->", "()",
		"[]", "<", ">" };
	size_t size = 0;

	while (is_in_word(at[size]))
		size++;
	if (size == strlen("operator") && starts_with(at, "operator"))
		for (size_t i = 0; i < nitems(signs); i++)
			if (starts_with(at + size, signs[i]))
				return (size + strlen(signs[i]));
	if (size > 0)
		return (size);
	return (starts_with(at, "::") || starts_with(at, "->") ? 2 : 1);
}

/* Reads a name token by token. Set `text`, and zero the rest. */
struct scanner {
	const char *text;
	size_t at, size; /* of the token */
	/* Brackets around the token. A bracket is outside itself. */
	unsigned depth;
	unsigned
	    groups; /* the outer ones that hold no arguments, as in <A as B> */
	bool opens;
};

/* Arguments follow a name, as in f<int>, f::<u8> and 'lambda'(int). */
static bool
opens_arguments(const char *text, size_t at)
{
	return (at > 0 && strchr(" .(<&*[", text[at - 1]) == NULL &&
	    text[at] != '{' && (text[at - 1] != ':' || text[at] == '<'));
}

static bool
scan(struct scanner *scanner)
{
	const char *text = scanner->text;

	if (scanner->opens) {
		scanner->groups += scanner->depth == scanner->groups &&
		    !opens_arguments(text, scanner->at);
		scanner->depth++;
	}
	scanner->at += scanner->size;
	if (text[scanner->at] == '\0')
		return (false);
	scanner->size = token_size(text + scanner->at);
	scanner->opens = strchr("<([{", text[scanner->at]) != NULL;
	if (strchr(">)]}", text[scanner->at]) != NULL && scanner->depth > 0) {
		scanner->depth--;
		scanner->groups = MIN(scanner->groups, scanner->depth);
	}
	return (true);
}

/* Whether the token ends a qualifier. */
static bool
is_separator(const struct scanner *scanner)
{
	const char *token = scanner->text + scanner->at;

	if (scanner->depth > scanner->groups)
		return (false);
	if (starts_with(token, "::"))
		return (token[2] != '<' || starts_with(token + 2, "<impl "));
	return (*token == '.' || *token == '/');
}

/* A lambda or a closure is known by the function that it is in. */
static bool
is_anonymous(const char *part)
{
	if (starts_with(part, "func"))
		part += strlen("func");
	return (strspn(part, "{'$0123456789") > 0 ||
	    starts_with(part, "operator()"));
}

/* As in "f main.c:12" and "JS:*f /app/main.js:12:3". */
static size_t
position_in(const char *text)
{
	const char *blank = strrchr(text, ' '), *colon = strrchr(text, ':');

	if (blank == NULL || colon == NULL || colon < blank ||
	    !isdigit((unsigned char)colon[1]))
		return (strlen(text));
	return (blank - text);
}

static void
find_own_name(struct sorted_name *name)
{
	struct scanner scanner = { .text = name->text };

	name->own_end = name->position = strlen(name->text);
	if (!name->has_parts)
		return;
	name->own_end = name->position = position_in(name->text);
	while (scan(&scanner) && scanner.at < name->position) {
		size_t next = scanner.at + scanner.size;

		if (scanner.depth > 0)
			continue;
		if (scanner.opens || is_separator(&scanner))
			name->own_end = MIN(name->own_end, scanner.at);
		if (is_separator(&scanner) && next < name->position &&
		    !is_anonymous(name->text + next)) {
			name->own = next;
			name->own_end = name->position;
		}
	}
}

static int
compare_own_names(const struct sorted_name *a, const struct sorted_name *b)
{
	size_t size = a->own_end - a->own;

	if (size != b->own_end - b->own)
		return (COMPARE(size, b->own_end - b->own));
	return (memcmp(a->text + a->own, b->text + b->own, size));
}

static int
by_own_name(const void *left, const void *right)
{
	const struct sorted_name *a = left, *b = right;
	int order = compare_own_names(a, b);

	return (order != 0 ? order : strcmp(a->text, b->text));
}

static uint32_t
shared_by(const struct sorted_name *a, const struct sorted_name *b)
{
	uint32_t size = 0;

	if (compare_own_names(a, b) != 0)
		return (0);
	while (a->text[size] == b->text[size] && a->text[size] != '\0')
		size++;
	return (size + 1);
}

static void
link_neighbours(struct sorted_name *all, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		uint32_t less = i == 0 ? NO_NAME : i - 1;

		all[i].shared = i == 0 ? 0 : shared_by(&all[i - 1], &all[i]);
		while (less != NO_NAME && all[less].shared >= all[i].shared)
			less = all[less].less_before;
		all[i].less_before = less;
	}
	for (uint32_t i = count; i-- > 0;) {
		uint32_t less = i + 1 == count ? NO_NAME : i + 1;

		while (less != NO_NAME && all[less].shared >= all[i].shared)
			less = all[less].less_after;
		all[i].less_after = less;
	}
}

bool
short_names_build(struct short_names *names, const struct frames *frames,
    bool are_symbols)
{
	*names = (struct short_names){ .frames = frames,
		.sorted = array_new(frames->count, sizeof(*names->sorted)),
		.index_of = array_new(frames->count,
		    sizeof(*names->index_of)) };
	if (names->sorted == NULL || names->index_of == NULL)
		return (false);
	for (uint32_t i = 0; i < frames->count; i++) {
		const struct frame *frame = &frames->all[i];
		struct sorted_name *name = &names->sorted[i];

		name->frame = i;
		name->has_parts = frame->named && !frame_is_label(frame);
		name->text = are_symbols ?
		    pmcimage_demangle(frame->name, true) :
		    strdup(frame->name);
		if (name->text == NULL)
			return (false);
		find_own_name(name);
	}
	qsort(names->sorted, frames->count, sizeof(*names->sorted),
	    by_own_name);
	link_neighbours(names->sorted, frames->count);
	for (uint32_t i = 0; i < frames->count; i++)
		names->index_of[names->sorted[i].frame] = i;
	return (true);
}

void
short_names_release(struct short_names *names)
{
	for (size_t i = 0; names->sorted != NULL && i < names->frames->count;
	     i++)
		free(names->sorted[i].text);
	free(names->sorted);
	free(names->index_of);
}

/* A name, with the rank of each byte. */
struct ranked {
	const char *text;
	size_t size;
	uint8_t *ranks;
};

static size_t
count_qualifiers(const struct sorted_name *name)
{
	struct scanner scanner = { .text = name->text };
	size_t count = 0;

	while (scan(&scanner) && scanner.at < name->own)
		count += is_separator(&scanner);
	return (count);
}

/* Whether the token is a bracket of arguments, or a const after them. */
static bool
is_ornament(const struct scanner *scanner)
{
	const char *token = scanner->text + scanner->at;

	return (strchr("<([>)]", *token) != NULL ||
	    strcmp(token, " const") == 0 || strcmp(token, "const") == 0);
}

/* The last qualifiers, which are nearest to the function, rank highest. */
static void
rank_parts(struct ranked *ranked, const struct sorted_name *name)
{
	struct scanner scanner = { .text = name->text };
	size_t left = count_qualifiers(name), qualifier = 0;

	while (scan(&scanner) && scanner.at < name->position) {
		unsigned level = scanner.depth - scanner.groups;
		size_t end = scanner.at + scanner.size;
		uint8_t rank = scanner.at < name->own ? RANK_PREFIX : RANK_OWN;

		if (scanner.at >= name->own_end && is_ornament(&scanner))
			rank = RANK_PREFIX;
		if (level > 0)
			rank = RANK_QUALIFIERS - MIN(level, ARGUMENT_LEVELS);
		memset(ranked->ranks + scanner.at, rank, scanner.size);
		if (level > 0 || scanner.at >= name->own)
			continue;
		if (is_separator(&scanner)) {
			rank = RANK_PREFIX - MIN(left, QUALIFIER_LEVELS);
			for (left--; qualifier < end; qualifier++)
				ranked->ranks[qualifier] =
				    MIN(ranked->ranks[qualifier], rank);
		} else if (scanner.opens ?
			!opens_arguments(name->text, scanner.at) :
			scanner.groups > 0 && name->text[scanner.at] == ' ') {
			qualifier = end; /* a path starts here, in <A as B> */
		}
	}
}

/* Raises the word in which a name differs from another after `shared`. */
static void
rank_difference(struct ranked *ranked, uint32_t shared)
{
	const char *text = ranked->text;
	size_t start = shared - 1, end = start;

	while (start > 0 && is_in_word(text[start - 1]))
		start--;
	while (is_in_word(text[end]))
		end++;
	if (shared > ranked->size)
		return;
	for (end = MAX(end, start + 1); start < end; start++)
		ranked->ranks[start] = MAX(ranked->ranks[start],
		    RANK_DIFFERENCE);
}

/* Returns false if out of memory. Free ranked->ranks. */
static bool
rank_name(struct ranked *ranked, const struct short_names *names,
    const struct frame *frame)
{
	const struct sorted_name *all = names->sorted;
	uint32_t index = names->index_of[frame - names->frames->all];
	const struct sorted_name *name = &all[index];

	ranked->text = name->text;
	ranked->size = strlen(name->text);
	if ((ranked->ranks = malloc(ranked->size + 1)) == NULL)
		return (false);
	memset(ranked->ranks, name->has_parts ? RANK_POSITION : RANK_OWN,
	    ranked->size);
	if (!name->has_parts)
		return (true);
	rank_parts(ranked, name);
	for (uint32_t i = index; all[i].shared > 0; i = all[i].less_before)
		rank_difference(ranked, all[i].shared);
	for (uint32_t i = index + 1;
	     i < names->frames->count && all[i].shared > 0;
	     i = all[i].less_after)
		rank_difference(ranked, all[i].shared);
	return (true);
}

/* Copies the parts of rank `least` and up, and those that a gap would not
 * shorten. */
static void
keep_parts(char *to, const struct ranked *ranked, unsigned least)
{
	for (size_t at = 0, end; at < ranked->size; at = end) {
		bool is_kept = ranked->ranks[at] >= least;

		for (end = at; end < ranked->size &&
		     (ranked->ranks[end] >= least) == is_kept;
		     end++)
			;
		if (!is_kept && end - at > GAP_COLUMNS)
			to = stpcpy(to, GAP);
		else
			to = (char *)memcpy(to, ranked->text + at, end - at) +
			    (end - at);
	}
	*to = '\0';
}

/* Drops the outer gaps of `text`, then its middle, or its end if room is short.
 */
static void
cut(char *text, size_t columns)
{
	const char *start = text + (starts_with(text, GAP) ? GAP_COLUMNS : 0);
	size_t left = columns - MIN(columns, GAP_COLUMNS);
	size_t tail_columns = columns < MIDDLE_CUT_MIN ? 0 : left / 2;
	size_t size = strlen(text), all, head, tail;

	if (strlen(start) > GAP_COLUMNS &&
	    strcmp(text + size - GAP_COLUMNS, GAP) == 0)
		text[size - GAP_COLUMNS] = '\0';
	if ((all = escaped_columns(start)) <= columns) {
		memmove(text, start, strlen(start) + 1);
		return;
	}
	head = escaped_prefix(start, left - tail_columns);
	for (size_t skipped = all - tail_columns;; skipped++) {
		tail = escaped_prefix(start, skipped);
		if (escaped_columns(start + tail) <= tail_columns)
			break;
	}
	memmove(text, start, head);
	memmove(text + head + GAP_COLUMNS, start + tail,
	    strlen(start + tail) + 1);
	memcpy(text + head, GAP, GAP_COLUMNS);
	if (columns < GAP_COLUMNS)
		text[0] = '\0';
}

static void
shorten(char *text, const struct ranked *ranked, struct name_room room)
{
	size_t most = room.most == 0 ? SIZE_MAX : room.most;

	for (unsigned least = 0; least <= RANK_OWN; least++) {
		keep_parts(text, ranked, least);
		if (escaped_columns(text) <=
		    (least < RANK_POSITION ? MIN(room.wanted, most) : most))
			return;
	}
	cut(text, most);
}

size_t
short_names_put(struct outbuf *out, enum dialect dialect,
    const struct short_names *names, const struct frame *frame,
    struct name_room room)
{
	struct ranked ranked;
	size_t columns = 0;
	char *text = NULL;

	if (rank_name(&ranked, names, frame) &&
	    (text = malloc(ranked.size + sizeof(GAP))) != NULL) {
		shorten(text, &ranked, room);
		outbuf_escape(out, dialect, text);
		columns = escaped_columns(text);
	} else {
		outbuf_fail(out, ENOMEM);
	}
	free(ranked.ranks);
	free(text);
	return (columns);
}

void
short_names_put_parts(struct outbuf *out, const struct short_names *names,
    const struct frame *frame)
{
	struct ranked ranked;

	if (!rank_name(&ranked, names, frame)) {
		outbuf_fail(out, ENOMEM);
		return;
	}
	for (size_t at = 0, end; at < ranked.size; at = end) {
		for (end = at;
		     end < ranked.size && ranked.ranks[end] == ranked.ranks[at];
		     end++)
			;
		if (end - at < ranked.size)
			outbuf_printf(out, "%s%zu %u", at == 0 ? "" : " ",
			    escaped_columns_until(ranked.text + at,
				ranked.text + end),
			    ranked.ranks[at]);
	}
	free(ranked.ranks);
}
