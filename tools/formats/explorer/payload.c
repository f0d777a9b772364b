/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a line of JSON, and then the columns of numbers as varints. */
#include <errno.h>
#include <inttypes.h>
#include <zlib.h>

#include "tools/formats/annotate/sources.h"
#include "tools/formats/export/protobuf.h"
#include "tools/formats/phrases.h"

#include "payload.h"

/* Lines of source on each side of a sampled one. */
#define CONTEXT 4

struct payload {
	struct outbuf bytes;
	struct outbuf words; /* of a string that is put together */
	const struct cells *cells;
	const struct report *report;
	const struct view *view;
	/* A function -> 1 + its index among those in some stack, or 0. */
	uint32_t *numbers;
};

static const char *
json_truth(bool is_so)
{
	return (is_so ? "true" : "false");
}

/* Writes the words so far as the value of `key`, and empties them. */
static void
put_words(struct payload *payload, const char *key)
{
	outbuf_puts(&payload->bytes, key);
	outbuf_quote(&payload->bytes, outbuf_string(&payload->words));
	payload->words.size = 0;
}

/* The page shows names as a terminal does. NULL is empty. */
static void
put_text(struct payload *payload, const char *key, const char *text)
{
	if (text != NULL)
		outbuf_escape(&payload->words, DIALECT_TERMINAL, text);
	put_words(payload, key);
}

static const char *
kind_of(const struct frame *frame)
{
	static const char *const kinds[] = { [PMCIMAGE_USER] = "user",
		[PMCIMAGE_KERNEL] = "kernel",
		[PMCIMAGE_MODULE] = "module",
		[PMCIMAGE_JIT] = "JIT" };

	return (frame->image == NULL ? "no image" : kinds[frame->image->kind]);
}

static void
put_function(struct payload *payload, const struct short_names *names,
    const struct frame *frame)
{
	put_text(payload, "{\"name\":", frame->name);
	short_names_put_parts(&payload->words, names, frame);
	put_words(payload, ",\"parts\":");
	describe_namesake(&payload->words, DIALECT_TERMINAL, names->frames,
	    frame);
	put_words(payload, ",\"namesake\":");
	put_text(payload, ",\"kind\":", kind_of(frame));
	put_text(payload,
	    ",\"path\":", frame->image == NULL ? NULL : frame->image->path);
	put_text(payload, ",\"image\":", image_name_across_runs(frame->image));
	put_text(payload, ",\"source\":", frame->function.declaration.file);
	put_text(payload, ",\"inference\":", inference_of(frame));
	put_text(payload, ",\"unmatched\":",
	    unmatched_label(&payload->report->comparison.unmatched,
		frame->image));
	outbuf_printf(&payload->bytes, ",\"isIdle\":%s}",
	    json_truth(frame_is_idle(frame)));
}

static void
put_functions(struct payload *payload)
{
	const struct frames *functions = &payload->cells->functions;
	struct outbuf *out = &payload->bytes;
	struct short_names names;

	if (!short_names_build(&names, functions, false))
		outbuf_fail(out, ENOMEM);
	outbuf_puts(out, ",\"functions\":[");
	for (size_t i = 0; i < functions->count && out->error == 0; i++) {
		if (payload->numbers[i] == 0)
			continue;
		outbuf_puts(out, payload->numbers[i] == 1 ? "" : ",");
		put_function(payload, &names, &functions->all[i]);
	}
	outbuf_puts(out, "]");
	short_names_release(&names);
}

static int
by_line(const void *left, const void *right)
{
	const struct cell_site *a = left, *b = right;

	return (a->file != b->file ? COMPARE(a->file, b->file) :
				     COMPARE(a->line, b->line));
}

/* The lines around `sites`, which are sorted and of one file. */
static void
put_source(struct payload *payload, const struct source *source,
    const struct cell_site *sites, size_t count)
{
	const char *separator = "";
	uint64_t next = 1;

	if (source->path == NULL)
		outbuf_puts(&payload->words,
		    "not found; give its tree with --source-dir DIR");
	else if (source->mismatch.kind != MISMATCH_NONE)
		source_put_mismatch(&payload->words, source);
	put_words(payload, ",\"flaw\":");
	outbuf_puts(&payload->bytes, ",\"lines\":{");
	for (size_t i = 0; i < count; i++) {
		uint64_t line = sites[i].line;

		for (next = MAX(next, line - MIN(line, CONTEXT));
		     next <= MIN(line + CONTEXT, source->count); next++) {
			outbuf_printf(&payload->bytes, "%s\"%" PRIu64 "\"",
			    separator, next);
			source_put_line(&payload->words, source, next);
			put_words(payload, ":");
			separator = ",";
		}
	}
	outbuf_puts(&payload->bytes, "}");
}

/* `sites` are all of them, sorted by line. */
static bool
put_files(struct payload *payload, const struct cell_site *sites)
{
	const struct cells *cells = payload->cells;
	struct sources sources = { .places = payload->view->sources };
	size_t count = cells->sites.row_count, first, end;
	struct source source;
	bool ok = true;

	outbuf_puts(&payload->bytes, ",\"files\":[");
	for (uint32_t i = 0; ok && i < cells->files.row_count; i++) {
		const struct cell_file *file = table_key(&cells->files, i);
		const char *path = strtab_text(&cells->paths, file->path);

		put_text(payload, i == 0 ? "{\"path\":" : ",{\"path\":", path);
		BISECT(first, 0, count, sites[first].file <= i);
		BISECT(end, first, count, sites[end].file == i + 1);
		if (payload->view->with_source &&
		    (ok = sources_find(&sources, path, cells->places[i],
			 &source)))
			put_source(payload, &source, sites + first,
			    end - first);
		outbuf_puts(&payload->bytes, "}");
	}
	outbuf_puts(&payload->bytes, "]");
	sources_release(&sources);
	return (ok);
}

static void
sort_and_put_files(struct payload *payload)
{
	const struct table *table = &payload->cells->sites;
	struct cell_site *sites = array_new(table->row_count, sizeof(*sites));

	for (uint32_t i = 0; sites != NULL && i < table->row_count; i++)
		sites[i] = *(const struct cell_site *)table_key(table, i);
	if (sites != NULL)
		qsort(sites, table->row_count, sizeof(*sites), by_line);
	if (sites == NULL || !put_files(payload, sites))
		outbuf_fail(&payload->bytes, ENOMEM);
	free(sites);
}

static void
put_tasks(struct payload *payload)
{
	const struct table *tasks = &payload->cells->tasks;
	struct outbuf *out = &payload->bytes;

	outbuf_puts(out, ",\"tasks\":[");
	for (uint32_t i = 0; i < tasks->row_count; i++) {
		const struct cell_task *task = table_key(tasks, i);

		put_text(payload,
		    i == 0 ? "{\"process\":" : ",{\"process\":", task->process);
		put_text(payload, ",\"thread\":", task->thread);
		outbuf_printf(out,
		    ",\"series\":%" PRIu32 ",\"rate\":%" PRIu64
		    ",\"pid\":%" PRId32 ",\"tid\":%" PRId32
		    ",\"isUser\":%s,\"isIdle\":%s}",
		    task->series, task->rate, task->pid, task->tid,
		    json_truth(task->is_user), json_truth(task->is_idle));
	}
	outbuf_puts(out, "]");
}

/* The side's logs are the next of the replayable ones, from `*next` on. */
static void
put_side(struct outbuf *out, const struct report *report,
    const struct report_input *side, size_t *next)
{
	outbuf_printf(out, "{\"from\":%.17g,\"to\":%.17g,\"ends\":[",
	    side->extent.from, side->extent.to);
	for (size_t done = 0; done < side->logs;) {
		const struct profile *profile = &report->replayable[(*next)++];
		const struct pmclog_file *log = profile->resolver.options.log;

		for (size_t i = 0; i < pmclog_file_parts(log); i++)
			outbuf_printf(out, "%s%.17g", done++ == 0 ? "" : ",",
			    seconds_into(pmclog_file_part(log, i),
				coverage_end(&profile->coverage, log, i).time));
	}
	outbuf_puts(out, "]}");
}

static void
put_report(struct payload *payload)
{
	const struct report *report = payload->report;
	const struct cells *cells = payload->cells;
	struct outbuf *out = &payload->bytes;
	size_t next = 0;

	outbuf_printf(out,
	    "{\"step\":%" PRIu64 ",\"first\":%" PRIu32 ",\"end\":%" PRIu32
	    ",\"isInTicks\":%s,\"measure\":\"%s\",\"sides\":[",
	    cells->step, cells->first, cells->last + 1,
	    json_truth(report->sides->extent.ticks > 0),
	    measure_words[report_has_base(report) ? report->comparison.measure :
						    MEASURE_SHARE]);
	for (int i = 0; i <= report_has_base(report); i++) {
		outbuf_puts(out, i == 0 ? "" : ",");
		put_side(out, report, &report->sides[i], &next);
	}
	outbuf_puts(out, "],\"series\":[");
	for (size_t i = 0; i < report->series_count; i++) {
		put_text(payload, i == 0 ? "{\"event\":" : ",{\"event\":",
		    report->series[i].event);
		outbuf_printf(out, ",\"isOfBytes\":%s}",
		    json_truth(report->series[i].is_of_bytes));
	}
	outbuf_puts(out, "],\"arguments\":[");
	for (size_t i = 0; i < payload->view->argument_count; i++) {
		outbuf_puts(out, i == 0 ? "[" : ",[");
		outbuf_quote(out, payload->view->arguments[i].option);
		outbuf_puts(out, ",");
		outbuf_quote(out, payload->view->arguments[i].value);
		outbuf_puts(out, "]");
	}
	outbuf_puts(out, "]");
}

static void
put_stacks(struct outbuf *out, const struct cells *cells,
    const uint32_t *numbers)
{
	const struct table *sites = &cells->sites, *nodes = &cells->nodes;

	proto_varint(out, sites->row_count);
	for (uint32_t i = 0; i < sites->row_count; i++) {
		const struct cell_site *site = table_key(sites, i);

		proto_varint(out, numbers[site->function] - 1);
		proto_varint(out, site->file);
		proto_varint(out, site->line);
	}
	proto_varint(out, nodes->row_count);
	for (uint32_t i = 0; i < nodes->row_count; i++)
		proto_varint(out,
		    i -
			((const struct cell_node *)table_key(nodes, i))
			    ->parent);
	for (uint32_t i = 0; i < nodes->row_count; i++)
		proto_varint(out,
		    ((const struct cell_node *)table_key(nodes, i))->site);
}

/* Each part of a key is a distance from the last, while those before it stay.
 */
static void
put_cells(struct outbuf *out, const struct cells *cells)
{
	proto_varint(out, cells->count);
	for (size_t part = 0; part < 4; part++) {
		uint32_t last[4] = { cells->first };

		for (size_t i = 0; i < cells->count; i++) {
			const struct cell_key *key = &cells->all[i].key;
			const uint32_t parts[] = { key->slice, key->task,
				key->cpu, key->node };
			bool continues = memcmp(parts, last,
					     part * sizeof(*last)) == 0;

			proto_varint(out,
			    parts[part] - (continues ? last[part] : 0));
			memcpy(last, parts, sizeof(last));
		}
	}
	for (size_t i = 0; i < cells->count; i++)
		proto_varint(out, cells->all[i].samples);
}

static void
put_base64(struct outbuf *out, const uint8_t *bytes, size_t size)
{
	static const char digits[] =
	    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		uint8_t group[3] = { 0 };
		size_t count = MIN(size - at, sizeof(group));
		uint32_t bits;
		char text[] = "====";

		memcpy(group, bytes + at, count);
		bits = (uint32_t)group[0] << 16 | group[1] << 8 | group[2];
		for (size_t i = 0; i <= count; i++)
			text[i] = digits[bits >> (18 - 6 * i) & 0x3f];
		outbuf_put_inline(out, text, 4);
	}
}

/* The names of what was filtered out must not travel with the page. */
static uint32_t *
number_functions(const struct cells *cells)
{
	uint32_t *numbers = array_new(cells->functions.count, sizeof(*numbers));
	uint32_t count = 0;

	if (numbers == NULL)
		return (NULL);
	for (uint32_t i = 0; i < cells->sites.row_count; i++)
		numbers[((const struct cell_site *)table_key(&cells->sites, i))
			    ->function] = 1;
	for (size_t i = 0; i < cells->functions.count; i++)
		if (numbers[i] != 0)
			numbers[i] = ++count;
	return (numbers);
}

void
payload_put(struct outbuf *out, const struct cells *cells,
    const struct report *report, const struct view *view)
{
	struct payload payload = { .bytes = { .fd = OUTBUF_IN_MEMORY },
		.words = { .fd = OUTBUF_IN_MEMORY },
		.cells = cells,
		.report = report,
		.view = view,
		.numbers = number_functions(cells) };
	uint8_t *packed;
	uLongf size;

	if (payload.numbers == NULL) {
		outbuf_fail(out, ENOMEM);
		return;
	}
	put_report(&payload);
	put_functions(&payload);
	sort_and_put_files(&payload);
	put_tasks(&payload);
	outbuf_puts(&payload.bytes, "}\n");
	put_stacks(&payload.bytes, cells, payload.numbers);
	put_cells(&payload.bytes, cells);
	packed = malloc(size = compressBound(payload.bytes.size));
	if (packed != NULL && payload.bytes.error == 0 &&
	    payload.words.error == 0 &&
	    compress2(packed, &size, (const Bytef *)payload.bytes.bytes,
		payload.bytes.size, 4) == Z_OK)
		put_base64(out, packed, size);
	else
		outbuf_fail(out, ENOMEM);
	free(packed);
	free(payload.numbers);
	free(payload.bytes.bytes);
	free(payload.words.bytes);
}
