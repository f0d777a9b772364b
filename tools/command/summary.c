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
	"paths under a directory, and give it with -r ROOT"
#define NO_SYMBOL                                                          \
	"a file with no symbol for an address is stripped, or is another " \
	"build; "
#define JIT_CODE                                                            \
	"an address in no file is JIT code (have it write a perf map or a " \
	"jitdump, and unless pmclog-record noted that, give --jit-dir DIR)"

static const struct {
	unsigned systems; /* for whose logs the special words are */
	const char *special, *general;
} cures[CURE_COUNT] = {
	[CURE_ROOT] = { .systems = SYSTEM_FREEBSD,
	    .special = COPY_FILES
	    "; a release's kernel.txz or base.txz will do too",
	    .general = COPY_FILES },
	[CURE_BUILD] = { .general =
			     "give the build that ran, under a root (-r ROOT) or in "
			     "another directory (--map-path FROM=TO); if you are sure that this "
			     "file is that build, give --trust-files" },
	[CURE_KERNEL_DIR] = { .systems = SYSTEM_HWPMC,
	    .special = "a directory with the kernel and its modules can be "
		       "given with -k KERNELDIR" },
	[CURE_SYMBOLS] = { .systems = SYSTEM_FREEBSD,
	    .special = NO_SYMBOL
	    "give its debug file with -r, as in -r base-dbg.txz, or "
	    "with --debug-dir DIR",
	    .general = NO_SYMBOL
	    "install its package of debug symbols, such as "
	    "NAME-dbgsym or NAME-debuginfo, or give its debug file with --debug-dir DIR" },
	[CURE_NO_IMAGE] = { .systems = SYSTEM_HWPMC,
	    .special = JIT_CODE
	    ", code "
	    "whose mapping the kernel dropped (if pmcstat warned of discarded "
	    "events, raise kern.hwpmc.nbuffers_pcpu), a "
	    "broken stack (build with -fno-omit-frame-pointer), or before "
	    "FreeBSD 14 a PIE that ASLR moved and too few callers place (run "
	    "it under proccontrol -m aslr -s disable)",
	    .general = JIT_CODE
	    ", or a broken stack (build with -fno-omit-frame-pointer)" },
};

static void
put_cause(struct text *text, const struct pmcimage_info *image)
{
	if (image == NULL) {
		text_puts(text, "in no file that the log maps");
		return;
	}
	text_puts(text, "in ");
	if (image->status != PMCIMAGE_NO_PATH)
		text_printf(text, "%s: ", image->path);
	describe_absence(text, DIALECT_RAW, image);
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
		warning("out of memory, so the capture was not fully checked");
	free(words.bytes);
}

void
summary_print_counts(const struct account *account, const char *prefix)
{
	if (account->samples == 0) {
		note("%s0 samples", prefix);
		return;
	}
	note("%s%" PRIu64 " sample%s, %" PRIu64 " named (%.2f%%)%s", prefix,
	    account->samples, plural(account->samples), account->named,
	    percent(account->named, account->samples),
	    account->loss_count + account->empty_chains > 0 ?
		"; without a name:" :
		"");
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
