/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds source files, and checks that they are the ones that were compiled. A
 * path from a binary cannot climb out of the directory that is searched.
 */
#include <sys/types.h>
#include <sys/stat.h>

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <md5.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/support/table.h"
#include "tools/formats/escape.h"
#include "tools/formats/privacy.h"

#include "sources.h"

/*
 * A checksum decides where DWARF 5 has one. Otherwise each function must be
 * named on the line of its declaration, and no line with code may be blank.
 */

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\f\v"

/* A shorter word is inside too many names by chance. */
#define PASTED_MIN 4

/* The lines over which a C++ function's qualified name may be spread. */
#define QUALIFIED_LINES 4

struct word {
	const char *start;
	size_t length;
};

/*
 * Takes `size` bytes, with room for one more. Fails if out of memory. As
 * compilers do, it takes CR, LF and both for the end of a line.
 */
static bool
source_file_init(struct source_file *file, char *bytes, size_t size)
{
	char *at = bytes, *end = at + size;
	MD5_CTX context;

	file->bytes = bytes;
	MD5Init(&context);
	MD5Update(&context, (const uint8_t *)bytes, size);
	MD5Final(file->md5, &context);
	*end = '\0';
	if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		at += strlen(BYTE_ORDER_MARK);
	while (at < end) {
		const char *line = at;
		char *stop = at;

		if (!ARRAY_ADD(file->lines, file->count, &line))
			return (false);
		while (stop < end && *stop != '\r' && *stop != '\n')
			stop++;
		at = stop + (stop[0] == '\r' && stop[1] == '\n' ? 2 : 1);
		file->ends_line = stop < end;
		*stop = '\0';
	}
	return (true);
}

static void
digest_text(MD5_CTX *context, const char *text)
{
	MD5Update(context, (const uint8_t *)text, strlen(text));
}

static void
digest_forms(struct source_file *file)
{
	for (size_t form = 0; form < SOURCE_FORMS; form++) {
		MD5_CTX context;

		MD5Init(&context);
		digest_text(&context, form / 2 == 0 ? "" : BYTE_ORDER_MARK);
		for (size_t i = 0; i < file->count; i++) {
			digest_text(&context, file->lines[i]);
			if (i + 1 < file->count || file->ends_line)
				digest_text(&context,
				    form % 2 == 0 ? "\n" : "\r\n");
		}
		MD5Final(file->form_md5s[form], &context);
	}
	file->has_form_md5s = true;
}

/* GNU as writes a checksum as a number, and so perhaps backwards. */
static bool
is_md5(const uint8_t *digest, const uint8_t *wanted)
{
	size_t backwards = 0;

	while (backwards < MD5_DIGEST_LENGTH &&
	    digest[backwards] == wanted[MD5_DIGEST_LENGTH - 1 - backwards])
		backwards++;
	return (backwards == MD5_DIGEST_LENGTH ||
	    memcmp(digest, wanted, MD5_DIGEST_LENGTH) == 0);
}

static bool
has_md5(struct source_file *file, const uint8_t *wanted)
{
	if (is_md5(file->md5, wanted))
		return (true);
	if (!file->has_form_md5s)
		digest_forms(file);
	for (size_t form = 0; form < SOURCE_FORMS; form++)
		if (is_md5(file->form_md5s[form], wanted))
			return (true);
	return (false);
}

static bool
is_in_word(char c)
{
	return (isalnum((unsigned char)c) || c == '_' || c == '$' ||
	    (unsigned char)c >= 0x80);
}

/* The first word of a text. At its end, that is empty. */
static struct word
first_word(const char *text)
{
	struct word word = { .start = text };

	while (*word.start != '\0' && !is_in_word(*word.start))
		word.start++;
	while (is_in_word(word.start[word.length]))
		word.length++;
	return (word);
}

static struct word
next_word(struct word word)
{
	return (first_word(word.start + word.length));
}

/* Some languages ignore case. */
static bool
has_word(const char *line, struct word wanted)
{
	for (struct word word = first_word(line); word.length > 0;
	     word = next_word(word))
		if (word.length == wanted.length &&
		    strncasecmp(word.start, wanted.start, word.length) == 0)
			return (true);
	return (false);
}

/*
 * What the source calls a function. It is empty for an operator or a closure.
 */
static struct word
word_of(const char *function)
{
	struct word word = first_word(function);
	char next = word.start[word.length];

	if (word.start > function + (function[0] == '~') ||
	    (next != '\0' && next != '<') ||
	    (word.length == strlen("operator") &&
		strncmp(word.start, "operator", word.length) == 0))
		word.length = 0;
	return (word);
}

static bool
is_in_capitals(struct word word)
{
	for (size_t i = 0; i < word.length; i++)
		if (islower((unsigned char)word.start[i]))
			return (false);
	return (word.length > 1 && !isdigit((unsigned char)word.start[0]));
}

static bool
is_part_of(struct word part, struct word whole)
{
	const char *at = memmem(whole.start, whole.length, part.start,
	    part.length);
	size_t rest = whole.length - part.length;

	if (at == NULL || part.length >= PASTED_MIN)
		return (at != NULL);
	return (part.length > 1 &&
	    ((at == whole.start && at[part.length] == '_') ||
		(rest > 0 && whole.start[rest - 1] == '_' &&
		    memcmp(whole.start + rest, part.start, part.length) == 0)));
}

/* A macro may rename a function, or make one with a name pasted from parts. */
static bool
may_be_macro_for(const char *line, struct word name)
{
	for (struct word word = first_word(line); word.length > 0;
	     word = next_word(word)) {
		const char *rest = word.start + word.length;

		rest += strspn(rest, BLANKS);
		if (is_part_of(word, name) || is_part_of(name, word) ||
		    (is_in_capitals(word) &&
			(*rest == '(' || *rest == '!' || *rest == '\0')))
			return (true);
	}
	return (false);
}

static bool
ends_in_qualifier(const char *line)
{
	const char *colon = strrchr(line, ':');

	return (colon != NULL && colon > line && colon[-1] == ':' &&
	    colon[1 + strspn(colon + 1, BLANKS)] == '\0');
}

/* gcc gives the line on which the qualifiers of a name begin. */
static bool
is_declared_at(const struct source_file *file, size_t first, struct word name)
{
	const char *const *lines = file->lines;
	size_t end = MIN(file->count, first + QUALIFIED_LINES);

	for (size_t i = first + 1; i < end; i++)
		if (has_word(lines[i], name) &&
		    (ends_in_qualifier(lines[i - 1]) ||
			strncmp(lines[i] + strspn(lines[i], BLANKS), "::", 2) ==
			    0))
			return (true);
	return (has_word(lines[first], name));
}

/* Outside the directives, one of which may have renamed it. */
static bool
is_named_anywhere(const struct source_file *file, struct word name)
{
	for (size_t i = 0; i < file->count; i++)
		if (file->lines[i][0] != '#' && has_word(file->lines[i], name))
			return (true);
	return (false);
}

static bool
is_blank(const char *line)
{
	line += strspn(line, BLANKS);
	return (line[0] == '\0' || strncmp(line, "//", 2) == 0);
}

/*
 * A name that is on another line has moved. One that is nowhere may have been
 * changed by a #define, unless most are such.
 */
static struct source_mismatch
check_declarations(const struct source_file *file,
    const struct pmcimage_source *compiled)
{
	struct source_mismatch mismatch = { .kind = MISMATCH_NONE };
	size_t in_place = 0, absent = 0;

	for (size_t i = 0; i < compiled->line_count; i++) {
		struct pmcimage_source_line fact = compiled->lines[i];
		struct word name;

		if (fact.function == NULL ||
		    (name = word_of(fact.function)).length == 0)
			continue;
		if (is_declared_at(file, fact.line - 1, name)) {
			in_place++;
			continue;
		}
		if (may_be_macro_for(file->lines[fact.line - 1], name))
			continue;
		mismatch = (struct source_mismatch){
			.kind = MISMATCH_DECLARATION,
			.line = fact.line,
			.function = fact.function
		};
		if (is_named_anywhere(file, name))
			return (mismatch);
		absent++;
	}
	if (absent <= in_place)
		mismatch.kind = MISMATCH_NONE;
	return (mismatch);
}

/* The first thing in which `file` differs from what the compiler saw. */
static struct source_mismatch
source_file_check(struct source_file *file,
    const struct pmcimage_source *compiled)
{
	const struct pmcimage_source_line *facts = compiled->lines;
	struct source_mismatch mismatch = { .kind = MISMATCH_NONE };

	if (compiled->has_md5) {
		if (!has_md5(file, compiled->md5))
			mismatch.kind = MISMATCH_CHECKSUM;
		return (mismatch);
	}
	for (size_t i = 0; i < compiled->line_count; i++)
		if (facts[i].line > file->count)
			return ((struct source_mismatch){
			    .kind = MISMATCH_TOO_SHORT });
	mismatch = check_declarations(file, compiled);
	for (size_t i = 0;
	     mismatch.kind == MISMATCH_NONE && i < compiled->line_count; i++)
		if (facts[i].function == NULL &&
		    is_blank(file->lines[facts[i].line - 1]))
			mismatch = (struct source_mismatch){
				.kind = MISMATCH_NO_CODE,
				.line = facts[i].line
			};
	return (mismatch);
}

static void
source_file_release(struct source_file *file)
{
	free(file->path);
	free(file->bytes);
	free(file->lines);
}

#define TAB 8

struct source_search {
	struct sources *sources;
	struct pmcimage_source compiled;
	struct source *result;
};

/* Leaves a file that cannot be read with no bytes. Fails if out of memory. */
static bool
read_file(struct source_file *file, const char *path)
{
	struct stat status;
	bool ok = true;
	char *bytes;
	ssize_t got;
	int fd;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    status.st_size == 0 || (uint64_t)status.st_size > SOURCE_MAX ||
	    (fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
		return (true);
	if ((bytes = malloc(status.st_size + 1)) == NULL)
		ok = false;
	else if ((got = read(fd, bytes, status.st_size)) < 0)
		free(bytes);
	else
		ok = source_file_init(file, bytes, got) &&
		    (file->path = strdup(path)) != NULL;
	close(fd);
	return (ok);
}

/* Reads each path once. NULL means out of memory. */
static struct source_file *
file_at(struct sources *sources, const char *path)
{
	uint32_t count = sources->paths.row_count, row;
	struct source_file *files = array_room(sources->files, count,
	    sizeof(*files));

	if (files == NULL)
		return (NULL);
	sources->files = files;
	if ((row = strtab_add(&sources->paths, path)) == TABLE_NO_ROW)
		return (NULL);
	if (row < count)
		return (&sources->files[row]);
	sources->files[row] = (struct source_file){ 0 };
	return (read_file(&sources->files[row], path) ? &sources->files[row] :
							NULL);
}

/* Does nothing once a copy fits. Fails only if out of memory. */
static bool
try_file(struct source_search *search, const char *directory, const char *tail)
{
	struct source *result = search->result;
	struct source_mismatch mismatch;
	struct source_file *file;
	char path[2 * PATH_MAX];

	if (result->path != NULL && result->mismatch.kind == MISMATCH_NONE)
		return (true);
	snprintf(path, sizeof(path), "%s%s", directory,
	    tail +
		(directory[0] != '\0' && strchr(directory, '\0')[-1] == '/'));
	if ((file = file_at(search->sources, path)) == NULL)
		return (false);
	if (file->bytes == NULL)
		return (true);
	mismatch = source_file_check(file, &search->compiled);
	if (mismatch.kind == MISMATCH_NONE)
		*result = (struct source){ .path = file->path,
			.lines = file->lines,
			.count = file->count };
	else if (result->path == NULL)
		*result = (struct source){ .path = file->path,
			.mismatch = mismatch };
	return (true);
}

/* Tries ever shorter tails of the path, since a longer one is more certain. */
static bool
find_source(struct source_search *search, const char *path, bool is_absolute)
{
	const struct source_places *places = &search->sources->places;
	bool ok = true;

	if (path[0] == '\0' || strlen(path) >= PATH_MAX)
		return (true);
	for (const char *tail = path; ok && tail != NULL;
	     tail = strchr(tail + 1, '/'))
		for (size_t i = 0; ok && i < places->directory_count; i++)
			ok = try_file(search, places->directories[i], tail);
	for (size_t i = 0; ok && i < places->root_count; i++)
		ok = try_file(search, places->roots[i], path);
	if (ok && places->root_count + places->directory_count == 0)
		ok = try_file(search, is_absolute ? "" : ".", path);
	return (ok);
}

bool
sources_find(struct sources *sources, const char *name,
    struct pmcimage_place place, struct source *source)
{
	struct source_search search = { .sources = sources, .result = source };
	char *path = path_tidy(name);
	bool ok;

	*source = (struct source){ 0 };
	ok = path != NULL &&
	    pmcimage_source_at(place.image, place.vaddr, name,
		&search.compiled) >= 0 &&
	    find_source(&search, path, name[0] == '/');
	if (ok && source->count > 0)
		privacy_add_file(source->path);
	free(search.compiled.lines);
	free(path);
	return (ok);
}

void
sources_release(struct sources *sources)
{
	for (uint32_t i = 0; i < sources->paths.row_count; i++)
		source_file_release(&sources->files[i]);
	free(sources->files);
	table_release(&sources->paths);
}

void
source_put_mismatch(struct outbuf *out, const struct source *source)
{
	struct source_mismatch mismatch = source->mismatch;

	if (mismatch.kind == MISMATCH_TOO_SHORT) {
		outbuf_puts(out, "too short to be what was compiled");
		return;
	}
	outbuf_puts(out, "not what was compiled, since ");
	if (mismatch.kind == MISMATCH_CHECKSUM) {
		outbuf_puts(out, "its MD5 checksum differs");
	} else if (mismatch.kind == MISMATCH_NO_CODE) {
		outbuf_printf(out, "line %" PRIu32 " has no code",
		    mismatch.line);
	} else {
		outbuf_printf(out, "line %" PRIu32 " does not declare ",
		    mismatch.line);
		outbuf_escape(out, DIALECT_TERMINAL, mismatch.function);
	}
}

void
source_put_line(struct outbuf *out, const struct source *source, uint32_t line)
{
	struct outbuf plain = { .fd = OUTBUF_IN_MEMORY };

	if (line == 0 || line > source->count)
		return;
	for (const char *at = source->lines[line - 1]; *at != '\0'; at++)
		if (*at == '\t')
			outbuf_put(&plain, "        ", TAB - plain.size % TAB);
		else
			outbuf_put(&plain, at, 1);
	outbuf_puts(out, plain.size > 0 ? "  " : "");
	outbuf_escape(out, DIALECT_TERMINAL, outbuf_string(&plain));
	outbuf_fail(out, plain.error);
	free(plain.bytes);
}
