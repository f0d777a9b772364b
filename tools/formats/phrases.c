/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts figures into words. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libimage/analysis/unresolved.h"
#include "libimage/select/units.h"
#include "libpmclog/support/array.h"

#include "phrases.h"

double
percent(uint64_t part, uint64_t whole)
{
	double share = 100 * (double)part / (double)whole;

	if (part == 0 || part == whole)
		return (part == 0 ? 0 : 100);
	return (share < 0.01 ? 0.01 : share > 99.99 ? 99.99 : share);
}

static void
describe_seconds(struct outbuf *out, double seconds, bool rough)
{
	if (rough && seconds < 1)
		outbuf_puts(out, "about a second or less");
	else if (rough)
		outbuf_printf(out, "about %.0f s", seconds);
	else if (seconds < 0.001)
		outbuf_printf(out, "%.3f ms", 1000 * seconds);
	else if (seconds < 1)
		outbuf_printf(out, "%.1f ms", 1000 * seconds);
	else
		outbuf_printf(out, "%.2f s", seconds);
}

struct size_words
size_in_words(double bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB",
		"TiB", "PiB", "EiB" };
	struct size_words words;
	size_t unit = 0;

	for (; bytes >= 1023.95 && unit + 1 < nitems(units); unit++)
		bytes /= 1024;
	snprintf(words.text, sizeof(words.text), "%.*f %s", unit > 0, bytes,
	    units[unit]);
	return (words);
}

void
describe_ticks(struct outbuf *out, const struct pmclog_part *part,
    uint64_t ticks)
{
	if (part->tsc_freq == 0)
		outbuf_printf(out, "%" PRIu64 " tick%s", ticks, plural(ticks));
	else
		describe_seconds(out, (double)ticks / (double)part->tsc_freq,
		    part->in_file_order);
}

void
describe_rate(struct outbuf *out, const struct pmclog_event *event,
    uint64_t rate)
{
	double hertz = (double)event->frequency / (double)rate;

	if (event->frequency == 0) {
		outbuf_printf(out, "one sample in %" PRIu64 " ", rate);
		outbuf_escape(out, DIALECT_TERMINAL,
		    event->unit[0] == '\0' ? "events" : event->unit);
	} else if (hertz < 999.5) {
		outbuf_printf(out, "%.3g Hz", hertz);
	} else {
		outbuf_printf(out, "%.3g kHz", hertz / 1000);
	}
}

void
describe_absence(struct outbuf *out, enum dialect dialect,
    const struct pmcimage_info *image)
{
	if (image->status == PMCIMAGE_NO_PATH) {
		outbuf_puts(out, "a file whose path the kernel could not log");
	} else if (image->status == PMCIMAGE_UNKNOWN_ROOT) {
		outbuf_puts(out,
		    "it ran in a jail or chroot whose root is not known; give that with --jail-root DIR");
	} else if (image->is_noted) {
		outbuf_puts(out, "the recorder found no name for the address");
	} else if (image->status == PMCIMAGE_NOT_FOUND) {
		for (size_t i = 0; image->sought[i] != NULL; i++) {
			outbuf_puts(out, i == 0 ? "not found at " : " or ");
			outbuf_escape(out, dialect, image->sought[i]);
		}
	} else {
		outbuf_escape(out, dialect,
		    strcmp(image->path, image->file) == 0 ? "the file" :
							    image->file);
		outbuf_printf(out, " %s", status_verdict(image->status));
		if (image->status == PMCIMAGE_UNREADABLE)
			outbuf_printf(out, ": %s", strerror(image->errnum));
	}
}

void
describe_path(struct outbuf *out, const struct pmcimage_info *image,
    const char *if_none)
{
	if (image == NULL || image->path[0] == '\0') {
		outbuf_puts(out, if_none);
		return;
	}
	outbuf_escape(out, DIALECT_TERMINAL, image->directory);
	if (image->directory[0] != '\0' && strcmp(image->directory, "/") != 0)
		outbuf_puts(out, "/");
	outbuf_escape(out, DIALECT_TERMINAL, image->path);
}

void
describe_symbol(struct outbuf *out, const char *symbol)
{
	char *name = pmcimage_demangle(symbol, true);

	if (name == NULL)
		outbuf_fail(out, ENOMEM);
	else
		outbuf_escape(out, DIALECT_TERMINAL, name);
	free(name);
}

void
describe_drops(struct outbuf *out, const struct pmclog_file *log,
    uint64_t dropped, uint64_t uncounted)
{
	outbuf_puts(out,
	    log_is_of_heap(log) ? "the probe dropped " : "the kernel dropped ");
	if (dropped > 0)
		outbuf_printf(out, "%" PRIu64 " sample%s", dropped,
		    plural(dropped));
	if (uncounted == 0)
		return;
	outbuf_puts(out, dropped > 0 ? ", and more" : "samples");
	if (uncounted > 1)
		outbuf_printf(out, " %" PRIu64 " times", uncounted);
	outbuf_puts(out, ", but did not log how many");
}

void
describe_extent(struct outbuf *out, const struct extent *extent)
{
	if (extent->seconds > 0 || extent->ticks == 0)
		describe_seconds(out, extent->seconds, extent->rough);
	if (extent->ticks > 0)
		outbuf_printf(out, "%s%" PRIu64 " tick%s",
		    extent->seconds > 0 ? " and " : "", extent->ticks,
		    plural(extent->ticks));
}

static bool
are_namesakes(const struct frame *a, const struct frame *b)
{
	return (strcmp(a->name, b->name) == 0 &&
	    compare_images(a->image, b->image) == 0);
}

/* Namesakes are neighbours. */
void
describe_namesake(struct outbuf *out, enum dialect dialect,
    const struct frames *frames, const struct frame *frame)
{
	struct pmcimage_position declared = frame->function.declaration;
	size_t index = frame - frames->all;
	bool has_namesake = false, shares_source = false;

	for (size_t i = index > 0 ? index - 1 : 0;
	     i <= index + 1 && i < frames->count; i++) {
		if (i == index || !are_namesakes(frame, &frames->all[i]))
			continue;
		has_namesake = true;
		shares_source |= compare_positions(declared,
				     frames->all[i].function.declaration) == 0;
	}
	if (!has_namesake || frame->image == NULL)
		return;
	if (declared.file != NULL && !shares_source) {
		outbuf_puts(out, " (");
		outbuf_escape(out, dialect, declared.file);
		outbuf_printf(out, ":%" PRIu32 ")", declared.line);
	} else if (frame->function.is_inlined) {
		outbuf_puts(out, " (inlined)");
	} else {
		outbuf_printf(out, " (0x%" PRIx64 ")", frame->function.start);
	}
}

const char *
inference_of(const struct frame *frame)
{
	if ((frame->sources & FRAME_INFERRED) == 0)
		return (NULL);
	return (frame->sources == FRAME_INFERRED ? "inferred" :
						   "partly inferred");
}

void
describe_identifier(struct outbuf *out, const char *name)
{
	for (; *name != '\0'; name++)
		outbuf_put(out,
		    isalnum((unsigned char)*name) || *name == '.' ? name : "_",
		    1);
}
