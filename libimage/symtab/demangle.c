/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Takes the suffixes off a symbol, and demangles the rest: Rust through
 * libiberty, and C++ through LLVM.
 */
#include <errno.h>
#include <libiberty/demangle.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "pmcimage.h"

#include "demangle.h"
#include "itanium.h"

/* Longer names, mangled or not, stay as they are. docs/limits.md states it. */
#define LENGTH_MAX 65536

/*
 * The parsers recurse, so a longer name is demangled in a thread of its own,
 * whose stack grows with the name.
 */
#define SHORT_LENGTH 512
#define STACK_PER_CHAR 4096

#define DIGITS "0123456789"

/* A legacy Rust name ends with 17h, a hash of 16 digits, and E. */
#define RUST_HASH_LENGTH 16

enum suffix_kind {
	SUFFIX_UNKNOWN, /* it may tell functions apart, as in f._omp_fn.0 */
	SUFFIX_RENAME,	/* it keeps a static function from its namesakes */
	SUFFIX_COPY,	/* a version of the function that is called */
	SUFFIX_PIECE	/* some code of the function that is jumped to */
};

/*
 * Languages such as Go and Zig have dots within their names, so a common word
 * counts only with a number, or after a mangled name.
 */
static const struct {
	const char *word;
	enum suffix_kind kind;
	bool is_common_word;
} suffixes[] = {
	{ "", SUFFIX_RENAME, true }, /* a bare number */
	{ "llvm", SUFFIX_RENAME, true },
	{ "lto_priv", SUFFIX_RENAME, false },
	{ "__uniq", SUFFIX_RENAME, false },
	{ "localalias", SUFFIX_RENAME, false },
	{ "argelim", SUFFIX_COPY, false },
	{ "argprom", SUFFIX_COPY, false },
	{ "clone", SUFFIX_COPY, true },
	{ "constprop", SUFFIX_COPY, false },
	{ "isra", SUFFIX_COPY, false },
	{ "memprof", SUFFIX_COPY, true },
	{ "part", SUFFIX_COPY, true },
	{ "specialized", SUFFIX_COPY, true },
	{ "actor", SUFFIX_COPY, true }, /* these four are of coroutines */
	{ "cleanup", SUFFIX_COPY, true },
	{ "destroy", SUFFIX_COPY, true },
	{ "resume", SUFFIX_COPY, true },
	{ "__part", SUFFIX_PIECE, false },
	{ "cold", SUFFIX_PIECE, false },
	{ "eh", SUFFIX_PIECE, false },
	{ "warm", SUFFIX_PIECE, true },
};

static bool
is_mangled(const char *symbol)
{
	return (symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R'));
}

/* The length of the .123 at `text`, or 0. */
static size_t
number_length(const char *text)
{
	size_t digits = text[0] == '.' ? strspn(text + 1, DIGITS) : 0;

	return (digits > 0 && strchr(".@", text[1 + digits]) != NULL ?
		1 + digits :
		0);
}

/* Moves `*at` past the .word, .word.123 or .123 that starts there. */
static enum suffix_kind
next_suffix(const char *symbol, size_t *at)
{
	const char *word = symbol + *at + 1;
	size_t length = 0, number = number_length(word - 1);

	if (number == 0) {
		length = strcspn(word, ".@");
		number = number_length(word + length);
		*at += 1 + length;
	}
	*at += number;
	for (size_t i = 0; i < nitems(suffixes); i++)
		if (strlen(suffixes[i].word) == length &&
		    memcmp(suffixes[i].word, word, length) == 0 &&
		    (!suffixes[i].is_common_word || number > 0 ||
			is_mangled(symbol)))
			return (suffixes[i].kind);
	return (SUFFIX_UNKNOWN);
}

/* Legacy Rust has dots within its mangling. */
static size_t
length_before_suffixes(const char *symbol)
{
	size_t length = strcspn(symbol, ".@");

	for (const char *hash = symbol; symbol[length] == '.' &&
	     is_mangled(symbol) && (hash = strstr(hash + 1, "17h")) != NULL;) {
		const char *end = hash + 3 + strspn(hash + 3, DIGITS "abcdef");

		if (end == hash + 3 + RUST_HASH_LENGTH && end[0] == 'E' &&
		    strchr(".@", end[1]) != NULL)
			return (end + 1 - symbol);
	}
	return (length > 0 ? length : strcspn(symbol, "@"));
}

struct symbol_parts
symbol_parts_of(const char *symbol)
{
	size_t at = length_before_suffixes(symbol);
	struct symbol_parts parts = { .mangled = at,
		.name = at,
		.original = at,
		.owner = at };

	while (symbol[at] == '.') {
		size_t start = at;
		enum suffix_kind kind = next_suffix(symbol, &at);

		if (kind == SUFFIX_UNKNOWN)
			parts.name = parts.original = parts.owner = at;
		if (kind == SUFFIX_RENAME && parts.original == start)
			parts.original = at;
		if (kind != SUFFIX_PIECE && parts.owner == start)
			parts.owner = at;
	}
	parts.whole = at;
	return (parts);
}

struct demangling {
	const char *mangled;
	bool with_parameters;
	char *text; /* NULL if it was not demangled */
	size_t length;
	int error;
	jmp_buf too_long;
};

/* Back-references let a short name stand for terabytes. */
static void
append(const char *piece, size_t length, void *context)
{
	struct demangling *job = context;

	/* The libiberty of 2023 takes a wide constant from one digit late. */
	if (job->length >= 2 &&
	    strcmp(job->text + job->length - 2, "0x") == 0 && length > 16 &&
	    piece[length - 1] == '_' &&
	    strspn(piece, DIGITS "abcdef") == length - 1)
		piece--;
	if (length > LENGTH_MAX - job->length)
		longjmp(job->too_long, 1);
	memcpy(job->text + job->length, piece, length);
	job->length += length;
	job->text[job->length] = '\0';
}

/* Returns 0, EINVAL or ENOMEM. */
static int
demangle_rust(struct demangling *job)
{
	if ((job->text = malloc(LENGTH_MAX + 1)) == NULL)
		return (ENOMEM);
	errno = 0;
	if (setjmp(job->too_long) == 0)
		if (rust_demangle_callback(job->mangled, DMGL_ANSI, append,
			job) &&
		    job->length > 0)
			return (0);
	/* It allocates for non-ASCII names. */
	return (errno == ENOMEM ? ENOMEM : EINVAL);
}

static void
discard_text(struct demangling *job)
{
	free(job->text);
	job->text = NULL;
}

/* A legacy Rust name is a valid C++ name too, so Rust comes first. */
static void *
demangle(void *context)
{
	struct demangling *job = context;

	if ((job->error = demangle_rust(job)) == EINVAL &&
	    job->mangled[1] == 'Z') {
		discard_text(job);
		job->error = itanium_demangle(job->mangled,
		    strlen(job->mangled), job->with_parameters, &job->text);
	}
	if (job->error != 0 || strlen(job->text) > LENGTH_MAX)
		discard_text(job);
	return (NULL);
}

static void
demangle_in_thread(struct demangling *job, size_t stack_size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	job->error = ENOMEM;
	if (pthread_attr_init(&attributes) != 0)
		return;
	if (pthread_attr_setstacksize(&attributes, stack_size) == 0 &&
	    pthread_create(&thread, &attributes, demangle, job) == 0)
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

/* Sets job->text or job->error for the first `length` bytes of `symbol`. */
static void
demangle_start(struct demangling *job, const char *symbol, size_t length)
{
	char *mangled;

	if (!is_mangled(symbol) || length < 2 || length > LENGTH_MAX)
		return;
	if ((job->mangled = mangled = strndup(symbol, length)) == NULL)
		job->error = ENOMEM;
	else if (length <= SHORT_LENGTH)
		demangle(job);
	else
		demangle_in_thread(job, length * STACK_PER_CHAR);
	free(mangled);
}

/*
 * Demangles the first `mangled` bytes, keeps those up to `kept`, and then what
 * follows the suffixes, such as @plt.
 */
static char *
rewrite(const char *symbol, size_t mangled, size_t kept, size_t whole,
    bool with_parameters)
{
	struct demangling job = { .with_parameters = with_parameters };
	size_t from;
	char *name;

	demangle_start(&job, symbol, mangled);
	from = job.text == NULL ? 0 : mangled;
	if (job.error == ENOMEM ||
	    asprintf(&name, "%s%.*s%s", job.text == NULL ? "" : job.text,
		(int)MIN(kept - from, INT_MAX), symbol + from,
		symbol + whole) < 0)
		name = NULL;
	free(job.text);
	if (name == NULL)
		errno = ENOMEM;
	return (name);
}

char *
function_name_of(const char *symbol)
{
	struct symbol_parts parts = symbol_parts_of(symbol);

	return (rewrite(symbol, parts.mangled, parts.name, parts.whole, false));
}

char *
pmcimage_demangle(const char *symbol, bool with_parameters)
{
	size_t whole = strcspn(symbol, "@");

	if (!is_mangled(symbol))
		return (strdup(symbol));
	return (with_parameters ? rewrite(symbol, whole, whole, whole, true) :
				  function_name_of(symbol));
}
