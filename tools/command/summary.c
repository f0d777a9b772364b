/* Puts a profile's account into words, with a cure for each cause. */
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "tools/formats/advice.h"
#include "tools/formats/phrases.h"

#include "summary.h"
#include "tools/cli/message.h"

#define LOSSES_SHOWN 8

enum cure {
	CURE_ROOT,
	CURE_BUILD,
	CURE_KERNEL_DIR,
	CURE_SYMBOLS,
	CURE_NO_IMAGE,
	CURE_COUNT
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
} cures[CURE_COUNT] = {
	[CURE_ROOT] = { .systems = SYSTEM_FREEBSD,
	    .special = COPY_FILES
	    "; -r also accepts a release's kernel.txz or base.txz",
	    .general = COPY_FILES },
	[CURE_BUILD] = { .general =
			     "supply the build that was recorded, under a root (-r "
			     "ROOT) or in another directory (--map-path FROM=TO); if "
			     "you are sure that this file is the right build, use "
			     "--trust-files" },
	[CURE_KERNEL_DIR] = { .systems = SYSTEM_HWPMC,
	    .special =
		"pass a directory that has the kernel and its modules with "
		"-k KERNELDIR" },
	[CURE_SYMBOLS] = { .systems = SYSTEM_FREEBSD,
	    .special = NO_SYMBOL
	    "pass its debug file with -r, as in -r base-dbg.txz, or "
	    "with --debug-dir DIR",
	    .general = NO_SYMBOL
	    "install its package of debug symbols, such as NAME-dbgsym "
	    "or NAME-debuginfo, or pass its debug file with "
	    "--debug-dir DIR" },
	[CURE_NO_IMAGE] = { .systems = SYSTEM_HWPMC,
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
put_cause(struct text *out, const struct pmcimage_info *image)
{
	if (image == NULL) {
		text_puts(out, "outside every mapped file");
		return;
	}
	text_puts(out, "in ");
	if (image->status != PMCIMAGE_NO_PATH)
		text_printf(out, "%s: ", image->path);
	describe_absence(out, DIALECT_RAW, image);
}

static void
print_loss(const struct loss *loss)
{
	struct text line = { .fd = TEXT_IN_MEMORY };

	if (loss->leaves > 0)
		text_printf(&line, "%" PRIu64 " sample%s%s", loss->leaves,
		    plural(loss->leaves), loss->callers > 0 ? ", and " : " ");
	if (loss->callers > 0)
		text_printf(&line, "callers of %" PRIu64 "%s ", loss->callers,
		    loss->leaves > 0	   ? " more," :
			loss->callers == 1 ? " sample" :
					     " samples");
	put_cause(&line, loss->image);
	note_detail("%s", text_string(&line));
	free(line.bytes);
}

static void
print_losses(const struct account *account)
{
	uint64_t rest = 0;

	for (size_t i = 0; i < account->loss_count; i++) {
		if (i < LOSSES_SHOWN)
			print_loss(&account->losses[i]);
		else
			rest += account->losses[i].leaves;
	}
	if (account->loss_count > LOSSES_SHOWN)
		note_detail("%" PRIu64
			    " sample%s in %zu more file%s; -f top --rows 0 "
			    "lists every address",
		    rest, plural(rest), account->loss_count - LOSSES_SHOWN,
		    plural(account->loss_count - LOSSES_SHOWN));
}

static void
print_cure(enum cure cure, unsigned systems)
{
	bool is_special = (systems & cures[cure].systems) != 0;

	if (is_special || cures[cure].general != NULL)
		note("hint: %s",
		    is_special ? cures[cure].special : cures[cure].general);
}

static void
print_cures(const struct account *account)
{
	bool helps[CURE_COUNT] = { false };

	for (size_t i = 0; i < account->loss_count; i++) {
		const struct pmcimage_info *image = account->losses[i].image;

		helps[CURE_NO_IMAGE] |= image == NULL;
		if (image == NULL || image->status == PMCIMAGE_NO_PATH ||
		    image->status == PMCIMAGE_UNKNOWN_ROOT || image->is_noted)
			continue;
		if (image->status == PMCIMAGE_WRONG_CODE ||
		    image->status == PMCIMAGE_WRONG_CHECKSUM ||
		    image->status == PMCIMAGE_CHANGED)
			helps[CURE_BUILD] = true;
		else
			helps[image->status == PMCIMAGE_FOUND ? CURE_SYMBOLS :
								CURE_ROOT] =
			    true;
		if (image->status != PMCIMAGE_FOUND &&
		    image->kind != PMCIMAGE_USER)
			helps[CURE_KERNEL_DIR] = true;
	}
	for (size_t i = 0; i < COUNT_OF(cures); i++)
		if (helps[i])
			print_cure(i, account->systems);
}

void
summary_print_problems(const struct problems *problems, const char *prefix,
    bool quiet)
{
	struct text words = { .fd = TEXT_IN_MEMORY };

	for (size_t i = 0; i < problems->count; i++) {
		words.size = 0;
		describe_problem_of_logs(&words, DIALECT_RAW, problems, i);
		warning("%s%s", prefix, text_string(&words));
		words.size = 0;
		describe_cure(&words, NULL, &problems->all[i]);
		if (!quiet)
			note_detail("%s", text_string(&words));
	}
	if (problems->failed)
		warning(
		    "out of memory, so the recording was not fully checked");
	free(words.bytes);
}

static void
print_totals(const struct account *account, const char *prefix)
{
	struct text line = { .fd = TEXT_IN_MEMORY };

	if (account->named < account->samples)
		text_printf(&line,
		    "%" PRIu64 " of %" PRIu64 " sample%s (%.2f%%) %s a named "
		    "function; names are missing for:",
		    account->named, account->samples, plural(account->samples),
		    percent(account->named, account->samples),
		    account->named == 1 ? "has" : "have");
	else if (account->samples == 1)
		text_puts(&line, "the 1 sample has a named function");
	else
		text_printf(&line,
		    "all %" PRIu64 " samples have a named function",
		    account->samples);
	if (account->named == account->samples && account->unnamed_callers > 0)
		text_printf(&line, "; %" PRIu64 " %s a caller with no name:",
		    account->unnamed_callers,
		    account->unnamed_callers == 1 ? "has" : "have");
	note("%s%s", prefix, text_string(&line));
	free(line.bytes);
}

void
summary_print_counts(const struct account *account, const char *prefix)
{
	if (account->samples == 0) {
		note("%s0 samples", prefix);
		return;
	}
	print_totals(account, prefix);
	print_losses(account);
	if (account->empty_chains > 0)
		note_detail("%" PRIu64
			    " sample%s that the kernel logged with no address",
		    account->empty_chains, plural(account->empty_chains));
}

void
summary_print(const struct account *account, const char *prefix)
{
	summary_print_counts(account, prefix);
	print_cures(account);
}
