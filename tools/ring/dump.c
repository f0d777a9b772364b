/* Puts a reel's records in order of time, and spares the log before. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/array.h"
#include "libpmclog/note.h"
#include "tools/cli/message.h"
#include "tools/cli/output.h"
#include "tools/cli/packer.h"

#include "dump.h"
#include "reach.h"

#define NANOSECONDS 1000000000

struct line {
	uint64_t time;
	uint64_t arrivals; /* of the history, by then */
	const void *bytes;
	uint32_t length;
	uint32_t rank; /* 0 in the history; else among the slots, from 1 */
};

struct lines {
	struct line *all;
	size_t count;
	uint64_t samples;
};

static int
in_order(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	if (a->time != b->time)
		return (COMPARE(a->time, b->time));
	if (a->arrivals != b->arrivals)
		return (COMPARE(a->arrivals, b->arrivals));
	return (COMPARE(a->rank, b->rank));
}

/* With all NULL, memory has run out. */
static struct lines
lines_of(const struct reel *reel)
{
	const struct history *history = &reel->history;
	struct reel_place place = { 0 };
	struct lines lines = { NULL };
	size_t count = history->count;

	while (reel_next(reel, &place))
		count++;
	if ((lines.all = array_new(count, sizeof(*lines.all))) == NULL)
		return (lines);
	for (place = (struct reel_place){ 0 }; reel_next(reel, &place);) {
		uint32_t since = (uint32_t)history->arrivals -
		    place.slot.arrivals;

		lines.all[lines.count] = (struct line){ place.slot.time,
			history->arrivals - since, place.bytes,
			slot_length(&place.slot), lines.count + 1 };
		lines.count++;
		lines.samples += place.slot.is_sample;
	}
	for (size_t i = 0; i < history->count; i++)
		lines.all[lines.count++] = (struct line){
			history->all[i].moment.time,
			history->all[i].moment.offset, history->all[i].bytes,
			history->all[i].length
		};
	qsort(lines.all, lines.count, sizeof(*lines.all), in_order);
	return (lines);
}

/* A stamp of ABI 3 with all its nanoseconds would change how the log is read.
 */
static void
put_note(struct text *text, const struct reel *reel)
{
	char words[PMCLOG_NOTE_MAX], bytes[PMCLOG_NOTE_MAX];
	struct pmclog_record record;

	note_to_record(&(struct note){ NOTE_OVERWRITTEN,
			   .count = reel->overwritten },
	    &record, words);
	record.time = reel_start(reel);
	if (reel->part.in_file_order)
		record.time -= record.time % NANOSECONDS;
	text_put(text, bytes,
	    pmclog_encode(reel->part.format, &record, bytes, sizeof(bytes)));
}

/* It counts the samples that its bins have from before the horizon, too. */
static void
put_reel(struct text *text, struct reel *reel)
{
	struct lines lines = { NULL };
	size_t i = 0;

	if (!reel_forget(reel, true) || (lines = lines_of(reel)).all == NULL) {
		text_fail(text, ENOMEM);
		return;
	}
	reel->overwritten += reel->samples - lines.samples;
	reel->samples = lines.samples;
	text_put(text, (const char *)reel->opening, reel->opening_size);
	for (; i < lines.count && lines.all[i].time < reel_start(reel); i++)
		text_put(text, lines.all[i].bytes, lines.all[i].length);
	put_note(text, reel);
	for (; i < lines.count; i++)
		text_put(text, lines.all[i].bytes, lines.all[i].length);
	free(lines.all);
}

/* Renames a.zst to the first of a.1.zst, a.2.zst and so on that is free. */
static int
spare_earlier(const char *path, bool quiet)
{
	size_t stem = packer_stem(path);
	struct stat status;
	char *name = NULL;
	int result = EX_OK;

	if (stat(path, &status) != 0 || status.st_size == 0)
		return (EX_OK);
	for (unsigned i = 1; name == NULL || lstat(name, &status) == 0; i++) {
		free(name);
		if (asprintf(&name, "%.*s.%u%s", (int)stem, path, i,
			path + stem) < 0)
			return (fail_memory());
	}
	if (rename(path, name) != 0)
		result = fail(EX_CANTCREAT, "%s: cannot be renamed to %s: %s",
		    path, name, strerror(errno));
	else if (!quiet)
		note("the earlier %s is now %s", path, name);
	free(name);
	return (result);
}

/* Opening a FIFO would wait for its reader. */
int
dump_check(const struct options *options, const struct input *input)
{
	const char *path = options->output;
	struct output output;
	struct stat old;
	int status;

	if (output_is_terminal(path))
		return (fail_usage(
		    "a log is not written to a terminal; name a file with -o"));
	if (is_standard_output(path) ||
	    (stat(path, &old) == 0 && S_ISFIFO(old.st_mode)))
		return (output_spare(path, input));
	status = output_open(&output, path, input);
	return (status != EX_OK ? status : output_close(&output, false));
}

int
dump_write(struct ring *ring, const struct options *options,
    const struct input *input)
{
	struct output output;
	int status = output_open(&output, options->output, input), closing;

	if (status != EX_OK)
		return (status);
	ring_trim(ring);
	for (struct reel *reel = ring->first; reel != NULL; reel = reel->later)
		put_reel(&output.text, reel);
	if (text_flush(&output.text) && output.target != NULL)
		status = spare_earlier(output.target, options->quiet);
	closing = output_close(&output, status == EX_OK);
	if (status == EX_OK && closing == EX_OK && !options->quiet)
		reach_report(ring, output.name);
	return (status != EX_OK ? status : closing);
}
