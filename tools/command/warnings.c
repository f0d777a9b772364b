/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints warnings about the sampled images and their flaws. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/formats/phrases.h"

#include "warnings.h"

#define LINES_SHOWN 12
#define IMAGES_NAMED 3

/* Joined logs may each have an image of one file, so lines can repeat. */
struct lines {
	char *shown[LINES_SHOWN];
	size_t count, more;
};

/* Takes over the bytes of `out`. */
static void
say(struct lines *lines, bool is_warning, struct outbuf *out)
{
	const char *line = message_text(out);
	bool is_new = out->error == 0;

	for (size_t i = 0; i < lines->count; i++)
		is_new &= strcmp(lines->shown[i], line) != 0;
	if (is_new && lines->count < LINES_SHOWN) {
		(is_warning ? warning : note)("%s", line);
		lines->shown[lines->count++] = out->bytes;
		return;
	}
	lines->more += is_new;
	free(out->bytes);
}

#define SAY(lines, is_warning, ...)                         \
	do {                                                \
		struct outbuf text_ = { OUTBUF_IN_MEMORY }; \
		outbuf_printf(&text_, __VA_ARGS__);         \
		say(lines, is_warning, &text_);             \
	} while (0)

static void
say_of_sampled(struct lines *lines, const struct sampled_image *sampled,
    bool quiet)
{
	const struct pmcimage_info *image = pmcimage_info_of(sampled->image);

	if (image->status == PMCIMAGE_WRONG_BUILD_ID)
		SAY(lines, true,
		    "%s is a stale build and is not used: it has build id "
		    "%s, but the log was recorded with %s for %s",
		    image->file, image->build_id, image->logged_build_id,
		    image->path);
	if (image->status == PMCIMAGE_WRONG_CHECKSUM)
		SAY(lines, true,
		    "%s is a stale build and is not used: the recorded file "
		    "had a different size or checksum",
		    image->file);
	if (image->status == PMCIMAGE_WRONG_CODE)
		SAY(lines, true,
		    "%s is a stale build and is not used: its code "
		    "contradicts the call chains in the log",
		    image->file);
	if (image->status == PMCIMAGE_CHANGED)
		SAY(lines, true,
		    "%s is not used: it was modified after the recording "
		    "began, and the call chains do not confirm that it is the "
		    "build that ran",
		    image->file);
	if (sampled->inferred > 0 && !quiet)
		SAY(lines, false,
		    "%s: its base address is not logged, and was inferred from "
		    "the return addresses of %zu run%s",
		    image->path, sampled->inferred, plural(sampled->inferred));
}

static const char *
cause_of(int errnum)
{
	if (errnum == ESTALE)
		return ("it has changed since it was first read");
	if (errnum == ESRCH)
		return ("it is no longer the file that the process wrote");
	return (errnum == EBADMSG ? "its copy in the archive is damaged" :
				    strerror(errnum));
}

static void
say_flaw(struct lines *lines, const struct pmcimage_info *image,
    enum pmcimage_flaw_kind kind, struct pmcimage_flaw flaw)
{
	static const char *const words[PMCIMAGE_FLAW_KINDS] = {
		[PMCIMAGE_FLAW_ELF] =
		    "is cut short or damaged, so names may be missing",
		[PMCIMAGE_FLAW_DWARF] =
		    "has DWARF that cannot be read, so inlined calls and lines may be missing",
		[PMCIMAGE_FLAW_DEBUG_BUILD_ID] =
		    "is not used as a debug file: its build id differs",
		[PMCIMAGE_FLAW_DEBUG_CRC] =
		    "is not used as a debug file: its CRC differs",
		[PMCIMAGE_FLAW_DEBUG_LAYOUT] =
		    "is not used as a debug file: its code differs",
		[PMCIMAGE_FLAW_DEBUG_DAMAGED] =
		    "is not used as a debug file: it is damaged or unreadable",
		[PMCIMAGE_FLAW_DWARF_VERSION] =
		    ("has DWARF 5, so its inlined calls and lines are missing: install "
		     "libdwarf 0.1 or later and build pmckit again, or compile with -gdwarf-4"),
		[PMCIMAGE_FLAW_LINKED_WRONG] =
		    ("is damaged or of another build than the DWARF that refers to "
		     "it, so inlined calls are missing"),
		[PMCIMAGE_FLAW_GO_TABLE] =
		    ("is a Go program whose table of functions is damaged or older "
		     "than Go 1.16, so names are missing"),
		[PMCIMAGE_FLAW_JIT_RECORD] =
		    "is not a jitdump file of the log's architecture",
		[PMCIMAGE_FLAW_JIT_TOO_OLD] =
		    "the file was written before that process started",
		[PMCIMAGE_FLAW_JIT_TOO_NEW] =
		    "the file was written after that process, or the log, had ended",
		[PMCIMAGE_FLAW_JIT_AMBIGUOUS] =
		    ("several processes had that pid, and it is unknown which "
		     "one wrote the file; copy the file with its modification "
		     "time, as cp -p does"),
	};

	if (kind == PMCIMAGE_FLAW_UNREADABLE)
		SAY(lines, true, "cannot read symbols from %s: %s", flaw.file,
		    cause_of((int)flaw.value));
	else if (kind == PMCIMAGE_FLAW_LINKED_ABSENT)
		SAY(lines, true,
		    "%s: its DWARF refers to %s, which was not found, so "
		    "inlined calls are missing; give its directory with "
		    "--debug-dir",
		    image->path, flaw.file);
	else if (kind == PMCIMAGE_FLAW_DOWNLOAD && flaw.value == ENOSYS)
		SAY(lines, true,
		    "DEBUGINFOD_URLS is set, but nothing is downloaded: "
		    "libdebuginfod is not installed");
	else if (kind == PMCIMAGE_FLAW_DOWNLOAD)
		SAY(lines, true, "a download from DEBUGINFOD_URLS failed: %s",
		    strerror((int)flaw.value));
	else if (kind == PMCIMAGE_FLAW_JIT_LINE)
		SAY(lines, true,
		    "%s: lines that are not START SIZE NAME were "
		    "skipped, the first at line %" PRIu64,
		    flaw.file, flaw.value);
	else if (kind == PMCIMAGE_FLAW_JIT_RECORD && flaw.value > 0)
		SAY(lines, true, "%s is damaged from offset %" PRIu64 " on",
		    flaw.file, flaw.value);
	else if (kind == PMCIMAGE_FLAW_JIT_REUSE)
		SAY(lines, true,
		    "%s has %" PRIu64 " function%s at reused addresses, and no "
		    "timestamps on the log's clock, so those addresses have no "
		    "name",
		    flaw.file, flaw.value, plural(flaw.value));
	else if (kind == PMCIMAGE_FLAW_JIT_OWNER)
		SAY(lines, true,
		    "%s is not used: it belongs to another user (uid "
		    "%" PRIu64 "); if you trust it, pass a copy with --jit-dir",
		    flaw.file, flaw.value);
	else if (kind >= PMCIMAGE_FLAW_JIT_TOO_OLD &&
	    kind <= PMCIMAGE_FLAW_JIT_AMBIGUOUS)
		SAY(lines, true,
		    "%s is not used for a process with pid %" PRIu64 ": %s",
		    flaw.file, flaw.value, words[kind]);
	else
		SAY(lines, true, "%s %s", flaw.file, words[kind]);
}

/* Most systems lack most debug files, so one line names the first few. */
static void
say_of_absent_debug_files(struct lines *lines,
    const struct sampled_images *sampled)
{
	struct outbuf out = { .fd = OUTBUF_IN_MEMORY };
	struct pmcimage_flaw flaw;
	size_t count = 0;

	for (size_t i = 0; i < sampled->count; i++) {
		struct pmcimage *image = sampled->all[i].image;

		if (sampled_images_is_first_copy(sampled, i) &&
		    pmcimage_flaw_of(image, PMCIMAGE_FLAW_DEBUG_ABSENT,
			&flaw) &&
		    count++ < IMAGES_NAMED)
			outbuf_printf(&out, "%s%s",
			    count == 1 ? "no inlined calls or lines for " :
					 ", ",
			    pmcimage_info_of(image)->name);
	}
	if (count == 0)
		return;
	if (count > IMAGES_NAMED)
		outbuf_printf(&out, " and %zu more", count - IMAGES_NAMED);
	outbuf_puts(&out,
	    count == 1 ? ": the debug file that it refers to was not found" :
			 ": the debug files that they refer to were not found");
	say(lines, false, &out);
}

void
warnings_print(const struct sampled_images *sampled, struct pmcimage_set *set,
    bool quiet)
{
	struct lines lines = { .shown = { NULL } };
	struct pmcimage_flaw flaw;

	for (size_t i = 0; i < sampled->count; i++)
		say_of_sampled(&lines, &sampled->all[i], quiet);
	for (struct pmcimage *image = NULL;
	     (image = pmcimage_next(set, image)) != NULL;)
		for (int kind = 0; kind < PMCIMAGE_FLAW_KINDS; kind++)
			if (kind != PMCIMAGE_FLAW_DEBUG_ABSENT &&
			    pmcimage_flaw_of(image, kind, &flaw))
				say_flaw(&lines, pmcimage_info_of(image), kind,
				    flaw);
	if (!quiet)
		say_of_absent_debug_files(&lines, sampled);
	if (lines.more > 0)
		note("and %zu more such warnings", lines.more);
	for (size_t i = 0; i < lines.count; i++)
		free(lines.shown[i]);
}
