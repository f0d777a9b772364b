/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Prints a profile's unresolved samples and problems, with a remedy for each.
 */
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/formats/advice.h"
#include "tools/formats/phrases.h"

#include "summary.h"

#define LOSSES_SHOWN 8

enum remedy {
	REMEDY_ROOT,
	REMEDY_BUILD,
	REMEDY_KERNEL_DIR,
	REMEDY_SYMBOLS,
	REMEDY_NO_IMAGE,
	REMEDY_COUNT
};

#define COPY_FILES                                                 \
	"copy these files from the recording machine to the same " \
	"paths under a directory, and pass that directory with -r ROOT"
#define NO_SYMBOL                                                   \
	"a file that has no symbol for an address is stripped, or " \
	"is another build; "
#define JIT_CODE                                                  \
	"an address outside every mapped file is JIT code (make " \
	"the runtime write a perf map or a "                      \
	"jitdump, and pass --jit-dir DIR unless pmclog-record "   \
	"logged that file)"

static const struct {
	unsigned systems; /* for whose logs the special words are */
	const char *special, *general;
} remedies[REMEDY_COUNT] = {
	[REMEDY_ROOT] = { .systems = SYSTEM_FREEBSD,
	    .special = COPY_FILES
	    "; -r also accepts a release's kernel.txz or base.txz",
	    .general = COPY_FILES },
	[REMEDY_BUILD] = { .general =
			       "supply the build that was recorded, under a root (-r "
			       "ROOT) or in another directory (--map-path FROM=TO); if "
			       "you are sure that this file is the right build, use "
			       "--trust-files" },
	[REMEDY_KERNEL_DIR] = { .systems = SYSTEM_HWPMC,
	    .special =
		"pass a directory that has the kernel and its modules with "
		"-k KERNELDIR" },
	[REMEDY_SYMBOLS] = { .systems = SYSTEM_FREEBSD,
	    .special = NO_SYMBOL
	    "pass its debug file with -r, as in -r base-dbg.txz, or "
	    "with --debug-dir DIR",
	    .general = NO_SYMBOL
	    "install its package of debug symbols, such as NAME-dbgsym "
	    "or NAME-debuginfo, or pass its debug file with "
	    "--debug-dir DIR" },
	[REMEDY_NO_IMAGE] = { .systems = SYSTEM_HWPMC,
	    .special = JIT_CODE
	    ", code whose mapping record the kernel dropped (if "
	    "pmcstat warned of discarded events, raise "
	    "kern.hwpmc.nbuffers_pcpu), a broken stack (build with "
	    "-fno-omit-frame-pointer), or, before FreeBSD 14, a PIE "
	    "moved by ASLR with too few callers to infer its address "
	    "(run it under proccontrol -m aslr -s disable)",
	    .general = JIT_CODE
	    ", or a broken stack (build with -fno-omit-frame-pointer)" },
};

static void
print_loss(const struct unresolved_image *loss)
{
	struct outbuf line = { .fd = OUTBUF_IN_MEMORY };

	describe_loss(&line, DIALECT_RAW, loss);
	note_detail("%s", message_text(&line));
	free(line.bytes);
}

static void
print_losses(const struct unresolved *unresolved)
{
	uint64_t rest = 0;

	for (size_t i = 0; i < unresolved->image_count; i++) {
		if (i < LOSSES_SHOWN)
			print_loss(&unresolved->images[i]);
		else
			rest += unresolved->images[i].leaves;
	}
	if (unresolved->image_count > LOSSES_SHOWN)
		note_detail("%" PRIu64
			    " sample%s in %zu more file%s; -f top --rows 0 "
			    "lists every address",
		    rest, plural(rest), unresolved->image_count - LOSSES_SHOWN,
		    plural(unresolved->image_count - LOSSES_SHOWN));
}

static void
print_remedy(enum remedy remedy, unsigned systems)
{
	bool is_special = (systems & remedies[remedy].systems) != 0;

	if (is_special || remedies[remedy].general != NULL)
		note("hint: %s",
		    is_special ? remedies[remedy].special :
				 remedies[remedy].general);
}

static void
print_remedies(const struct unresolved *unresolved)
{
	bool helps[REMEDY_COUNT] = { false };

	for (size_t i = 0; i < unresolved->image_count; i++) {
		const struct pmcimage_info *image = unresolved->images[i].image;

		helps[REMEDY_NO_IMAGE] |= image == NULL;
		if (image == NULL || image->status == PMCIMAGE_NO_PATH ||
		    image->status == PMCIMAGE_UNKNOWN_ROOT || image->is_noted)
			continue;
		if (image->status == PMCIMAGE_WRONG_CODE ||
		    image->status == PMCIMAGE_WRONG_CHECKSUM ||
		    image->status == PMCIMAGE_CHANGED)
			helps[REMEDY_BUILD] = true;
		else
			helps[image->status == PMCIMAGE_FOUND ? REMEDY_SYMBOLS :
								REMEDY_ROOT] =
			    true;
		if (image->status != PMCIMAGE_FOUND &&
		    image->kind != PMCIMAGE_USER)
			helps[REMEDY_KERNEL_DIR] = true;
	}
	for (size_t i = 0; i < nitems(remedies); i++)
		if (helps[i])
			print_remedy(i, unresolved->systems);
}

void
summary_print_problems(const struct problems *problems, const char *prefix,
    bool quiet)
{
	struct outbuf words = { .fd = OUTBUF_IN_MEMORY };

	for (size_t i = 0; i < problems->count; i++) {
		words.size = 0;
		describe_problem_of_logs(&words, DIALECT_RAW, problems, i);
		warning("%s%s", prefix, message_text(&words));
		words.size = 0;
		describe_remedy(&words, NULL, &problems->all[i]);
		if (!quiet)
			note_detail("%s", message_text(&words));
	}
	free(words.bytes);
}

void
summary_print_counts(const struct unresolved *unresolved, const char *prefix)
{
	struct outbuf line = { .fd = OUTBUF_IN_MEMORY };

	describe_naming(&line, unresolved);
	note("%s%s", prefix, message_text(&line));
	print_losses(unresolved);
	if (unresolved->empty_chains > 0) {
		line.size = 0;
		describe_empty_chains(&line, unresolved);
		note_detail("%s", message_text(&line));
	}
	free(line.bytes);
}

void
summary_print(const struct unresolved *unresolved, const char *prefix)
{
	summary_print_counts(unresolved, prefix);
	print_remedies(unresolved);
}
