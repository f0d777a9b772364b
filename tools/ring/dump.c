/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes each log with a note of what it lost, and spares the log before. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "libpmclog/wire/note.h"
#include "libpmclog/wire/pmcid.h"
#include "tools/cli/message.h"
#include "tools/command/output/output.h"
#include "tools/command/output/packer.h"
#include "tools/formats/phrases.h"

#include "dump.h"
#include "log_ring.h"
#include "ring.h"

#define CPU_COUNT_MAX (UINT16_MAX + 1)

struct reach {
	uint64_t samples, latest;
	bool has_counter;
};

static void
measure(const struct log_ring *log, struct reach *cpus)
{
	struct ring_cursor place = { 0 };

	for (size_t i = 0; i < log->history.count; i++) {
		struct pmcid_fields fields = pmcid_split(&log->part,
		    (uint32_t)log->history.entries[i].key);

		if (log->history.entries[i].role == ROLE_COUNTER &&
		    fields.mode == PMCLOG_MODE_SYSTEM_SAMPLING)
			cpus[fields.cpu].has_counter = true;
	}
	while (log_ring_next(log, &place)) {
		struct reach *cpu = &cpus[place.slot.cpu];

		cpu->samples += place.slot.is_sample;
		if (place.slot.is_sample && place.slot.time > cpu->latest)
			cpu->latest = place.slot.time;
	}
}

static void
report_cpu(const struct log_ring *log, unsigned number, const struct reach *cpu)
{
	struct outbuf line = { .fd = OUTBUF_IN_MEMORY };

	outbuf_printf(&line, "CPU %u: %" PRIu64 " sample%s", number,
	    cpu->samples, plural(cpu->samples));
	if (cpu->samples > 0 && cpu->latest >= log->newest) {
		outbuf_puts(&line, ", up to the end");
	} else if (cpu->samples > 0) {
		outbuf_puts(&line, ", up to ");
		describe_ticks(&line, &log->part, log->newest - cpu->latest);
		outbuf_puts(&line, " before the end");
	}
	note_detail("%s", message_text(&line));
	free(line.bytes);
}

static void
report_whole(const struct ring *ring, const char *name)
{
	const struct log_ring *last = ring->last;
	struct outbuf span = { .fd = OUTBUF_IN_MEMORY };
	uint64_t samples = 0, overwritten = 0;
	size_t logs = 0;

	for (const struct log_ring *log = ring->first; log != NULL;
	     log = log->later) {
		samples += log->samples;
		overwritten += log->overwritten;
		logs++;
	}
	if (logs > 1)
		outbuf_printf(&span, "%zu logs", logs);
	else
		describe_ticks(&span, &last->part,
		    last->newest - MIN(log_ring_start(last), last->newest));
	note("wrote %s: %" PRIu64 " sample%s in %s; older samples "
	     "overwritten: %" PRIu64,
	    name, samples, plural(samples), message_text(&span), overwritten);
	free(span.bytes);
}

/* Says what a written ring held, and how far the samples of each CPU reach. */
static void
reach_report(const struct ring *ring, const char *name)
{
	struct reach *cpus = array_new(CPU_COUNT_MAX, sizeof(*cpus));

	report_whole(ring, name);
	if (cpus == NULL) {
		fail_memory();
		return;
	}
	measure(ring->last, cpus);
	for (unsigned i = 0; i < CPU_COUNT_MAX; i++)
		if (cpus[i].samples > 0 || cpus[i].has_counter)
			report_cpu(ring->last, i, &cpus[i]);
	free(cpus);
}

struct writing {
	struct outbuf *out;
	const struct log_ring *log;
	bool has_note;
};

/*
 * A stamp of ABI 3 with all its nanoseconds would change how the log is read.
 */
static void
put_note(struct writing *writing)
{
	const struct log_ring *log = writing->log;
	char words[PMCLOG_NOTE_MAX], bytes[PMCLOG_NOTE_MAX];
	struct pmclog_record record;

	note_to_record(&(struct pmclog_note){ .kind = PMCLOG_NOTE_OVERWRITTEN,
			   .count = log->overwritten },
	    &record, words);
	record.time = log_ring_start(log) -
	    MIN(log->shift, log_ring_start(log));
	if (log->part.in_file_order)
		record.time -= record.time % NANOSECONDS;
	writing->has_note = true;
	outbuf_put(writing->out, bytes,
	    pmclog_encode(log->part.format, &record, bytes, sizeof(bytes)));
}

static void
put_record(void *context, uint64_t time, const void *bytes, size_t size)
{
	struct writing *writing = context;

	if (!writing->has_note && time >= log_ring_start(writing->log))
		put_note(writing);
	outbuf_put(writing->out, bytes, size);
}

static void
put_log_ring(struct outbuf *out, struct log_ring *log)
{
	struct writing writing = { .out = out, .log = log };

	outbuf_put(out, (const char *)log->opening, log->opening_size);
	if (!log_ring_finish(log) || !log_ring_merge(log, put_record, &writing))
		outbuf_fail(out, ENOMEM);
	if (!writing.has_note)
		put_note(&writing);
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
	int status = output_spare_terminal(path, 'o');

	if (status != EX_OK)
		return (status);
	if (is_standard_output(path) ||
	    (stat(path, &old) == 0 && S_ISFIFO(old.st_mode)))
		return (output_spare(path, input));
	status = output_open_as(&output, path, input, OUTPUT_DUMP);
	return (status != EX_OK ? status : output_close(&output, false));
}

int
dump_write(struct ring *ring, const struct options *options,
    const struct input *input)
{
	struct output output;
	int status = output_open_as(&output, options->output, input,
	    OUTPUT_DUMP);
	int closing;

	if (status != EX_OK)
		return (status);
	if (!ring_finish(ring))
		outbuf_fail(&output.out, ENOMEM);
	for (struct log_ring *log = ring->first; log != NULL; log = log->later)
		put_log_ring(&output.out, log);
	if (outbuf_flush(&output.out) && output.target != NULL)
		status = spare_earlier(output.target, options->quiet);
	closing = output_close(&output, status == EX_OK);
	if (status == EX_OK && closing == EX_OK && !options->quiet)
		reach_report(ring, output.name);
	return (status != EX_OK ? status : closing);
}
