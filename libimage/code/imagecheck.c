/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Collects evidence from the sampled addresses of each image, and accepts or
 * rejects its file.
 */
#include "libimage/image/debugfile.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/numbering.h"
#include "pmcimage.h"

#include "calls.h"
#include "imagecheck.h"
#include "machinecode.h"

/* An address, and in how many samples each of these held for it. */
struct address {
	struct address_key {
		uint64_t vaddr, is_return;
	} key;
	uint32_t samples;
	uint32_t has_caller;   /* the next address lies in a file */
	uint32_t is_called;    /* by a direct call to its function */
	uint32_t is_confirmed; /* as either end of a call that fits */
	uint32_t is_refuted;   /* by the call of a link that it is part of */
	struct pmcimage_place callee; /* the latest below a return address */
};

/* All zero is none. */
struct evidence {
	struct numbering keys;
	struct address *addresses; /* by number, until they are sorted */
	size_t room;
	size_t samples; /* that have any of them; the caller counts these */
	size_t leaves, leaf_samples;
};

/* What the addresses show about the file. */
struct weights {
	bool confirm;	  /* enough calls or leaves fit */
	bool object;	  /* some address does not fit */
	bool raise_doubt; /* enough misfits to reject a changed file */
	bool refute;	  /* enough misfits to reject any file */
};

/* Above 0, a score speaks against the file. */
#define SCORE_WRONG_CALLEE 8
#define SCORE_FALSE_RETURN 6
#define SCORE_DOUBTFUL_RETURN 2 /* a broken stack ends in any word */
#define SCORE_WITHIN_INSTRUCTION 2
#define SCORE_AT_INSTRUCTION (-1)
#define SCORE_CALLED_LEAF (-2)
#define SCORE_TRUE_RETURN (-8)

/* The more samples a range has, the lower the total that rejects a file. */
static const struct {
	unsigned one_in; /* of the image's samples are bad, at least */
	long total;
} refusing[] = { { .one_in = 8, .total = 16 }, { .one_in = 16, .total = 24 } };

#define REFUSING_WITH_FEW 48

/* Rarer addresses may be wild. */
#define RARE_IS_ONE_IN 256
#define SAMPLES_TO_REPEAT 64

/* About this many rare leaves are decoded. */
#define RARE_LEAVES 512

/*
 * Real leaves repeat at least this often. A log that only lists addresses, to
 * have them named, need not keep to the starts of instructions.
 */
#define REPEATED_IS_ONE_IN 16

/*
 * Functions can look alike, so leaves confirm a file only if this many all fit.
 */
#define CONFIRMING_LEAVES 32

/* The addresses since the running total last fell to 0. */
struct score_range {
	long total;
	size_t bad_samples;
};

/* Makes room for the addresses of one chain, so that entries do not move. */
static bool
evidence_make_room(struct evidence *evidence)
{
	struct address *all = array_reserve(evidence->addresses,
	    &evidence->room, evidence->keys.count + PMCLOG_DEPTH_MAX,
	    sizeof(*all));

	if (all != NULL)
		evidence->addresses = all;
	return (all != NULL);
}

/* Counts a sample of `place`. Returns its entry, or NULL if out of memory. */
static struct address *
evidence_count(struct evidence *evidence, struct pmcimage_place place)
{
	struct address_key key = { .vaddr = place.vaddr,
		.is_return = place.is_return };
	uint32_t count = evidence->keys.count;
	uint32_t row = numbering_add(&evidence->keys,
	    (struct numbering_key){ .wide = place.vaddr,
		.narrow = place.is_return });

	if (row == TABLE_NO_ROW)
		return (NULL);
	if (row == count) {
		evidence->addresses[row] = (struct address){ .key = key };
		evidence->leaves += !place.is_return;
	}
	evidence->leaf_samples += !place.is_return;
	evidence->addresses[row].samples++;
	return (&evidence->addresses[row]);
}

/*
 * Not every address above the leaf follows a call. A context or a signal
 * handler returns to a function's start, and an interrupt to any instruction
 * of a function that the next call names.
 */
static int
score_return(struct pmcimage *image, const struct address *address,
    bool *out_of_memory)
{
	struct pmcimage_place callee = address->callee;
	uint64_t vaddr = address->key.vaddr + 1;
	struct function_bounds bounds;
	struct target target;

	switch (machine_code_call_before(image, vaddr, &target,
	    out_of_memory)) {
	case CALL_PRESENT:
		return (SCORE_TRUE_RETURN);
	case CALL_UNKNOWN:
		return (0);
	default:
		break;
	}
	bounds = machine_code_bounds(image, vaddr, out_of_memory);
	if (bounds.start == vaddr && bounds.end > vaddr)
		return (0);
	if (address->is_called == 0 &&
	    (address->has_caller > 0 ||
		(callee.image != NULL &&
		    machine_code_has_frame(callee.image, callee.vaddr,
			out_of_memory))))
		return (SCORE_FALSE_RETURN);
	return (SCORE_DOUBTFUL_RETURN);
}

/* A leaf of a heap log is the last byte of its call to the allocator. */
static int
score_leaf(struct pmcimage *image, const struct address *address,
    bool *out_of_memory)
{
	uint64_t vaddr = address->key.vaddr;
	struct function_bounds bounds = machine_code_bounds(image, vaddr,
	    out_of_memory);
	const struct function *function = machine_code_function(image, bounds,
	    out_of_memory);
	struct target target;

	if (!function->is_decoded)
		return (0);
	if ((function->bytes[vaddr - bounds.start] & BYTE_STARTS_INSTRUCTION) ==
	    0)
		return (machine_code_call_before(image, vaddr + 1, &target,
			    out_of_memory) == CALL_PRESENT ?
			SCORE_AT_INSTRUCTION :
			SCORE_WITHIN_INSTRUCTION);
	if (address->is_called > 0)
		return (SCORE_CALLED_LEAF);
	return (image->layout.machine == MACHINE_X86 ? SCORE_AT_INSTRUCTION :
						       0);
}

static int
score_of(struct pmcimage *image, const struct address *address,
    bool *out_of_memory)
{
	if (address->is_refuted > address->samples / 2)
		return (SCORE_WRONG_CALLEE);
	return (address->key.is_return ?
		score_return(image, address, out_of_memory) :
		score_leaf(image, address, out_of_memory));
}

static bool
is_rare(const struct evidence *evidence, const struct address *address)
{
	return (address->samples < evidence->samples / RARE_IS_ONE_IN ||
	    (address->samples == 1 && evidence->samples >= SAMPLES_TO_REPEAT));
}

static int
by_vaddr(const void *left, const void *right)
{
	const struct address *a = left, *b = right;
	int order = COMPARE(a->key.vaddr, b->key.vaddr);

	return (order != 0 ? order :
			     COMPARE(a->key.is_return, b->key.is_return));
}

/* A debug file alone has only its line tables to show. */
static bool
rows_refute(const struct evidence *evidence, struct pmcimage *image,
    bool *out_of_memory)
{
	struct row_check rows = { .count = evidence->keys.count };

	for (const struct address *address = evidence->addresses;
	     address < evidence->addresses + evidence->keys.count &&
	     !rows.refutes;
	     address++)
		if (address->key.is_return && address->has_caller > 0 &&
		    address->samples >= evidence->samples / RARE_IS_ONE_IN)
			*out_of_memory |= !row_check_add(&rows, image,
			    address->key.vaddr + 1);
	return (rows.refutes);
}

static void
extend(struct score_range *range, int score, size_t samples)
{
	range->total += score;
	range->bad_samples += score > 0 ? samples : 0;
	if (range->total <= 0)
		*range = (struct score_range){ 0 };
}

/* With few bad samples, a range must reach `limit`. */
static void
weigh_range(struct weights *weights, struct score_range range, size_t samples,
    long limit)
{
	for (size_t i = nitems(refusing); i-- > 0;)
		if (range.bad_samples * refusing[i].one_in >= samples)
			limit = refusing[i].total;
	weights->refute |= range.total >= limit;
	weights->raise_doubt |= range.total >= limit / 2;
}

/*
 * There are two ranges. Rare addresses do not count against the file in the
 * first. Rare leaves do in the second, which needs many bad samples.
 */
static struct weights
weigh_code(const struct evidence *evidence, struct pmcimage *image,
    bool checks_leaves, bool *out_of_memory)
{
	size_t stride = evidence->leaves / RARE_LEAVES + 1, rare_leaves = 0;
	struct score_range frequent = { 0 }, all = { 0 };
	struct weights weights = { 0 };
	long sum = 0;
	size_t true_returns = 0, fitting_leaves = 0, misfitting_leaves = 0;

	for (const struct address *address = evidence->addresses;
	     address < evidence->addresses + evidence->keys.count &&
	     !weights.refute;
	     address++) {
		bool rare = is_rare(evidence, address);
		bool is_rare_leaf = rare && !address->key.is_return;
		size_t samples = address->samples * (is_rare_leaf ? stride : 1);
		int score, sure;

		weights.confirm |= address->is_confirmed > 0;
		if (is_rare_leaf && rare_leaves++ % stride != 0)
			continue;
		score = score_of(image, address, out_of_memory);
		if (score == SCORE_WITHIN_INSTRUCTION &&
		    !address->key.is_return && !checks_leaves)
			continue;
		true_returns += score == SCORE_TRUE_RETURN;
		fitting_leaves += !address->key.is_return && score < 0;
		misfitting_leaves += !address->key.is_return && score > 0;
		sure = rare ? MIN(score, 0) : score;
		sum += sure;
		weights.object |= sure > 0;
		extend(&frequent, sure, samples);
		extend(&all, is_rare_leaf ? score : sure, samples);
		weigh_range(&weights, frequent, evidence->samples,
		    REFUSING_WITH_FEW);
		weigh_range(&weights, all, evidence->samples, LONG_MAX);
	}
	weights.raise_doubt |= sum >= SCORE_FALSE_RETURN;
	weights.confirm |= true_returns >= 2 ||
	    (fitting_leaves >= CONFIRMING_LEAVES && misfitting_leaves == 0);
	return (weights);
}

/*
 * Compares the addresses with the file of `image`, which `is_suspect` if it
 * changed after the log began.
 */
static struct weights
evidence_weigh(struct evidence *evidence, struct pmcimage *image,
    bool is_suspect, bool *out_of_memory)
{
	size_t repeats = evidence->leaf_samples - evidence->leaves;

	if (evidence->keys.count == 0 || !calls_are_known(&image->layout))
		return ((struct weights){ 0 });
	qsort(evidence->addresses, evidence->keys.count, sizeof(struct address),
	    by_vaddr);
	if (!machine_code_exists(image, out_of_memory))
		return ((struct weights){
		    .refute = rows_refute(evidence, image, out_of_memory) });
	return (weigh_code(evidence, image,
	    is_suspect ||
		repeats * REPEATED_IS_ONE_IN >= evidence->leaf_samples,
	    out_of_memory));
}

static void
evidence_release(struct evidence *evidence)
{
	numbering_release(&evidence->keys);
	free(evidence->addresses);
	*evidence = (struct evidence){ .addresses = NULL };
}

/*
 * After this many rejections for one path, its remaining files are not tried.
 */
#define REFUSALS_MAX 8

/* More of either would add nothing. */
#define SAMPLES_MAX 32768
#define ADDRESSES_MAX 1000000

/* An image with this many samples needs no more that are picked for its sake.
 */
#define SAMPLES_ENOUGH 2048

struct checked_image {
	struct pmcimage *image;
	struct pmcimage *replacement; /* if it was refused */
	bool is_judged;
	struct evidence evidence;
	UT_hash_handle hh;
};

static struct checked_image *
find_checked(const struct image_check *check, const struct pmcimage *image)
{
	struct checked_image *checked;

	HASH_FIND_PTR(check->images, &image, checked);
	return (checked);
}

/*
 * The recorder identifies a module by the file on its disk, which may have been
 * rebuilt since it was loaded. Only the kernel tells its own build id.
 */
static bool
is_surely_logged_build(const struct pmcimage *image)
{
	return (image->is_logged_build && image->info.kind != PMCIMAGE_MODULE &&
	    !(image->wanted.in_kernel && image->wanted.stamp.size != 0));
}

static bool
needs_check(const struct pmcimage *image)
{
	return (image_is_found(image) && !is_surely_logged_build(image) &&
	    !image->is_checked && image->blob.name != NULL &&
	    !image->search->trusts_files);
}

struct pmcimage *
image_check_use(struct image_check *check, struct pmcimage *image)
{
	struct checked_image *checked = NULL;

	while (image != NULL && needs_check(image) &&
	    (checked = find_checked(check, image)) != NULL) {
		if (checked->replacement == NULL)
			return (image);
		image = checked->replacement;
	}
	if (image == NULL || !needs_check(image))
		return (image);
	if ((checked = calloc(1, sizeof(*checked))) == NULL)
		return (NULL);
	checked->image = image;
	HASH_ADD_PTR(check->images, image, checked);
	if (HASH_ADDED(checked))
		return (image);
	free(checked);
	return (NULL);
}

struct pmcimage *
image_check_next(struct image_check *check, const struct pmcimage *image,
    enum pmcimage_status reason)
{
	struct image_request request = { .path = image->info.path,
		.directory = image->info.directory,
		.wanted = image->wanted,
		.catalog = check->catalog };

	if (request.wanted.refusals++ == 0)
		request.wanted.mismatch = reason;
	if (request.wanted.refusals >= REFUSALS_MAX)
		request.wanted.refusals = REFUSE_ALL;
	return (set_image(check->set, &request));
}

bool
image_check_needs_chains(struct image_check *check)
{
	for (struct checked_image *checked = check->images; checked != NULL;
	     checked = checked->hh.next)
		if (!checked->is_judged &&
		    calls_are_known(&checked->image->layout) &&
		    (machine_code_exists(checked->image,
			 &check->out_of_memory) ||
			row_check_is_possible(checked->image)))
			return (true);
	return (false);
}

bool
image_check_has_enough(const struct image_check *check)
{
	return (check->sufficient_count == HASH_COUNT(check->images));
}

bool
image_check_wants(const struct image_check *check,
    const struct pmcimage_place *places, size_t depth)
{
	const struct checked_image *checked;

	for (size_t i = 0; i < depth; i++)
		if ((i == 0 || places[i].image != places[i - 1].image) &&
		    (checked = find_checked(check, places[i].image)) != NULL &&
		    !checked->is_judged &&
		    checked->evidence.samples < SAMPLES_ENOUGH)
			return (true);
	return (false);
}

/* Returns NULL if there is no room for another address. */
static struct address *
count_address(struct image_check *check, struct evidence *evidence,
    struct pmcimage_place place)
{
	struct address *address;

	if (check->address_count == ADDRESSES_MAX)
		return (NULL);
	if ((address = evidence_count(evidence, place)) == NULL)
		check->out_of_memory = true;
	else
		check->address_count += address->samples == 1;
	return (address);
}

static bool
count_sample(struct image_check *check, struct evidence *evidence)
{
	if (++evidence->samples == SAMPLES_ENOUGH)
		check->sufficient_count++;
	check->out_of_memory |= !evidence_make_room(evidence);
	return (!check->out_of_memory);
}

static bool
comes_earlier(const struct pmcimage_place *places, size_t index)
{
	for (size_t i = index; i-- > 0;)
		if (places[i].image == places[index].image)
			return (true);
	return (false);
}

/* Sets the entry of each place, or NULL for one that is not being checked. */
static void
count_addresses(struct image_check *check, const struct pmcimage_place *places,
    size_t depth, struct address **addresses)
{
	struct checked_image *checked = NULL;

	for (size_t i = 0; i < depth; i++) {
		if (i == 0 || places[i].image != places[i - 1].image) {
			checked = find_checked(check, places[i].image);
			if (checked != NULL &&
			    (checked->is_judged || check->out_of_memory ||
				checked->evidence.samples == SAMPLES_MAX))
				checked = NULL;
			if (checked != NULL && !comes_earlier(places, i) &&
			    !count_sample(check, &checked->evidence))
				checked = NULL;
		}
		addresses[i] = checked == NULL ?
		    NULL :
		    count_address(check, &checked->evidence, places[i]);
		if (addresses[i] == NULL)
			continue;
		if (i > 0)
			addresses[i]->callee = places[i - 1];
		addresses[i]->has_caller += i + 1 < depth &&
		    places[i + 1].image != NULL &&
		    image_is_found(places[i + 1].image);
	}
}

/*
 * A wrong link counts against the file of the function that cannot reach the
 * callee. If the chain itself may be wrong, it counts once for the call, and
 * not for each of the callee's addresses.
 */
static void
count_link(struct link link, const struct pmcimage_place places[2],
    struct address *const addresses[2])
{
	struct address *callee = addresses[0], *blamed = NULL;
	bool fits = link.kind == LINK_DIRECT ||
	    (link.kind == LINK_SKIPPED && link.other.is_return);

	for (size_t i = 0; fits && i < 2; i++)
		if (addresses[i] != NULL)
			addresses[i]->is_confirmed++;
	if (link.kind == LINK_DIRECT && callee != NULL)
		callee->is_called++;
	if (link.kind == LINK_IMPOSSIBLE && link.other.image == places[0].image)
		blamed = callee;
	else if (link.kind >= LINK_UNLIKELY &&
	    link.other.image == places[1].image)
		blamed = addresses[1];
	if (blamed != NULL)
		blamed->is_refuted++;
}

void
image_check_add_chain(struct image_check *check, struct link_cache *links,
    struct pmcimage_view view, const struct pmcimage_place *places,
    size_t depth)
{
	struct address *addresses[PMCLOG_DEPTH_MAX];

	count_addresses(check, places, depth, addresses);
	for (size_t i = 0; i + 1 < depth; i++)
		if (addresses[i] != NULL || addresses[i + 1] != NULL)
			count_link(link_classify(links, view, places[i + 1],
				       places[i]),
			    places + i, addresses + i);
}

/* A copy under another root is newer than the log for an innocent reason. */
static bool
lies_where_it_ran(const struct pmcimage *image)
{
	return (!image->blob.is_member &&
	    ((image->root != NULL && image->root->name[0] == '\0') ||
		strcmp(image->blob.name, image->info.path) == 0));
}

bool
image_check_dates(const struct pmcimage *image, struct stat *file)
{
	*file = (struct stat){ .st_mtim = image->blob.modified,
		.st_ctim = image->changed };
	return (image->is_in_place ||
	    (lies_where_it_ran(image) && stat(image->blob.name, file) == 0));
}

static bool
is_after_start(struct timespec time, const struct pmclog_part *part)
{
	return (time.tv_sec != part->sec ? time.tv_sec > part->sec :
					   time.tv_nsec > (long)part->nsec);
}

/*
 * The live view cuts one recording into many logs, and most are too short to
 * refute a file by themselves. So the image remembers that recording's start.
 */
static bool
is_refuted(struct pmcimage *image, const struct pmclog_part *part,
    struct weights weights)
{
	bool was_refuted;

	pthread_mutex_lock(&image->lock);
	was_refuted = image->is_refuted && image->refuted_sec == part->sec &&
	    image->refuted_nsec == part->nsec;
	if (weights.refute) {
		image->is_refuted = true;
		image->refuted_sec = part->sec;
		image->refuted_nsec = part->nsec;
	}
	pthread_mutex_unlock(&image->lock);
	return (weights.refute ||
	    (was_refuted && (!weights.confirm || weights.object)));
}

/*
 * An upgraded package has the old time of its build, and only a new time of its
 * inode. A chmod looks the same, so such a file needs no confirmation.
 */
static enum pmcimage_status
status_of_file(struct image_check *check, struct checked_image *checked)
{
	const struct pmclog_part *part = check->part;
	struct stat file;
	bool has_dates = part->sec != 0 &&
	    image_check_dates(checked->image, &file);
	bool was_written = has_dates && is_after_start(file.st_mtim, part);
	bool is_suspect = was_written ||
	    (has_dates && is_after_start(file.st_ctim, part));
	struct weights weights = evidence_weigh(&checked->evidence,
	    checked->image, is_suspect, &check->out_of_memory);

	if (is_refuted(checked->image, part, weights))
		return (PMCIMAGE_WRONG_CODE);
	if ((was_written && !weights.confirm) ||
	    (is_suspect && weights.raise_doubt))
		return (PMCIMAGE_CHANGED);
	return (PMCIMAGE_FOUND);
}

bool
image_check_decide(struct image_check *check)
{
	bool has_refused = false;

	for (struct checked_image *checked = check->images; checked != NULL;
	     checked = checked->hh.next) {
		struct pmcimage *image = checked->image;
		enum pmcimage_status status;

		if (checked->is_judged)
			continue;
		checked->is_judged = true;
		status = status_of_file(check, checked);
		evidence_release(&checked->evidence);
		if (status == PMCIMAGE_FOUND)
			continue;
		image->was_refused = has_refused = true;
		image->is_used = false;
		checked->replacement = image_check_next(check, image, status);
		check->out_of_memory |= checked->replacement == NULL;
	}
	check->address_count = 0;
	check->sufficient_count = HASH_COUNT(check->images);
	return (has_refused);
}

static void
free_checked(struct checked_image *checked)
{
	evidence_release(&checked->evidence);
	free(checked);
}

void
image_check_release(struct image_check *check)
{
	HASH_RELEASE(check->images, free_checked);
}
