/*
 * Gives each sampled address of an image a score, for or against its file. An
 * edit moves only the code after it, so the verdict goes by the range of
 * addresses with the worst total, and not by the image as a whole.
 */
#include "compat/array.h"
#include "compat/hash.h"

#include "calls.h"
#include "debugalone.h"
#include "imagecheck.h"
#include "machinecode.h"

/* After so many refusals for one path, its remaining files are not tried. */
#define REFUSALS_MAX 8

/* More of either would add nothing. */
#define SAMPLES_MAX 32768
#define ADDRESSES_MAX 1000000

/* With more distinct leaves than this, only the frequent ones are decoded. */
#define LEAVES_MAX 256

/* Above 0, a score speaks against the file. */
#define SCORE_WRONG_CALLEE 8
#define SCORE_FALSE_RETURN 6
#define SCORE_FALSE_LAST_RETURN 2 /* a broken stack ends in any word */
#define SCORE_WITHIN_INSTRUCTION 2
#define SCORE_AT_INSTRUCTION (-1)
#define SCORE_CALLED_LEAF (-2)
#define SCORE_TRUE_RETURN (-8)

/* The total that refuses a file, if the range has many of its samples or few.
 */
#define REFUSING_WITH_MANY 16
#define REFUSING_WITH_FEW 48
#define MANY_IS_ONE_IN 8

/* What confirms a file that was written after the log began. */
#define CONFIRMING 8

/* Rarer addresses are taken to be wild, and do not count against a file. */
#define RARE_IS_ONE_IN 1024
#define SAMPLES_TO_REPEAT 64

/* An address, and in how many samples each of these held for it. */
struct address {
	struct address_key {
		uint64_t vaddr, is_return;
	} key;
	uint32_t samples;
	uint32_t has_caller; /* the next address lies in an image */
	uint32_t is_called;  /* by a direct call to its function */
	uint32_t is_refuted; /* by the calls of a link that it is part of */
	UT_hash_handle hh;
};

struct checked_image {
	struct pmcimage *image;
	struct pmcimage *replacement; /* if it was refused */
	bool is_judged;
	struct address *addresses;
	size_t samples, leaves;
	UT_hash_handle hh;
};

struct evidence {
	long support, against; /* the sums of the scores, each above 0 */
	bool refutes, raises_doubt;
};

static struct checked_image *
find_checked(const struct image_check *check, const struct pmcimage *image)
{
	struct checked_image *checked;

	HASH_FIND_PTR(check->images, &image, checked);
	return (checked);
}

static bool
needs_check(const struct pmcimage *image)
{
	return (image_is_found(image) && !image->is_logged_build &&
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
	struct request request = { .path = image->info.path,
		.directory = image->info.directory,
		.wanted = image->wanted,
		.catalog = check->catalog };

	if (request.wanted.refusals++ == 0)
		request.wanted.misfit = reason;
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
		    calls_are_known(&checked->image->layout))
			return (true);
	return (false);
}

/* Returns NULL if there is no room for a new one. */
static struct address *
address_of(struct image_check *check, struct checked_image *checked,
    struct pmcimage_place place)
{
	struct address_key key = { .vaddr = place.vaddr,
		.is_return = place.is_return };
	struct address *address;

	HASH_FIND(hh, checked->addresses, &key, sizeof(key), address);
	if (address != NULL || check->address_count == ADDRESSES_MAX)
		return (address);
	if ((address = calloc(1, sizeof(*address))) != NULL) {
		address->key = key;
		HASH_ADD(hh, checked->addresses, key, sizeof(key), address);
	}
	if (address == NULL || !HASH_ADDED(address)) {
		check->no_memory = true;
		free(address);
		return (NULL);
	}
	check->address_count++;
	checked->leaves += !place.is_return;
	return (address);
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
			    (checked->is_judged ||
				checked->samples == SAMPLES_MAX))
				checked = NULL;
			if (checked != NULL && !comes_earlier(places, i))
				checked->samples++;
		}
		addresses[i] = checked == NULL ?
		    NULL :
		    address_of(check, checked, places[i]);
		if (addresses[i] == NULL)
			continue;
		addresses[i]->samples++;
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
void
image_check_add_chain(struct image_check *check, struct link_cache *links,
    struct pmcimage_view view, const struct pmcimage_place *places,
    size_t depth)
{
	struct address *addresses[PMCLOG_DEPTH_MAX];

	count_addresses(check, places, depth, addresses);
	for (size_t i = 1; i < depth; i++) {
		struct address *callee = addresses[i - 1], *blamed = NULL;
		struct link link;

		if (callee == NULL && addresses[i] == NULL)
			continue;
		link = link_judge(links, view, places[i], places[i - 1]);
		if (link.kind == LINK_DIRECT && callee != NULL)
			callee->is_called++;
		if (link.kind == LINK_IMPOSSIBLE &&
		    link.other.image == places[i - 1].image)
			blamed = callee;
		else if (link.kind >= LINK_UNLIKELY &&
		    link.other.image == places[i].image)
			blamed = addresses[i];
		if (blamed != NULL)
			blamed->is_refuted++;
	}
}

/*
 * Not every address above the leaf follows a call. A context or a signal
 * handler returns to a function's start, and an interrupt to any instruction
 * of a function that the next call names.
 */
static int
score_return(struct pmcimage *image, const struct address *address,
    bool *no_memory)
{
	uint64_t vaddr = address->key.vaddr + 1;
	struct function_bounds bounds;
	struct target target;

	switch (machine_code_call_before(image, vaddr, &target, no_memory)) {
	case CALL_PRESENT:
		return (SCORE_TRUE_RETURN);
	case CALL_UNKNOWN:
		return (0);
	default:
		break;
	}
	bounds = machine_code_bounds(image, vaddr, no_memory);
	if (bounds.start == vaddr && bounds.end > vaddr)
		return (0);
	return (address->has_caller > 0 && address->is_called == 0 ?
		SCORE_FALSE_RETURN :
		SCORE_FALSE_LAST_RETURN);
}

/* A leaf of a heap log is the last byte of its call to the allocator. */
static int
score_leaf(struct pmcimage *image, const struct address *address,
    bool *no_memory)
{
	uint64_t vaddr = address->key.vaddr;
	struct function_bounds bounds = machine_code_bounds(image, vaddr,
	    no_memory);
	const struct function *function = machine_code_function(image, bounds,
	    no_memory);
	struct target target;

	if (!function->is_decoded)
		return (0);
	if ((function->bytes[vaddr - bounds.start] & BYTE_STARTS_INSTRUCTION) ==
	    0)
		return (machine_code_call_before(image, vaddr + 1, &target,
			    no_memory) == CALL_PRESENT ?
			SCORE_AT_INSTRUCTION :
			SCORE_WITHIN_INSTRUCTION);
	if (address->is_called > 0)
		return (SCORE_CALLED_LEAF);
	return (image->layout.machine == MACHINE_X86 ? SCORE_AT_INSTRUCTION :
						       0);
}

static int
score_of(const struct checked_image *checked, const struct address *address,
    bool *no_memory)
{
	bool is_rare = address->samples < checked->samples / RARE_IS_ONE_IN ||
	    (address->samples == 1 && checked->samples >= SAMPLES_TO_REPEAT);
	int score = 0;

	if (address->is_refuted > address->samples / 2)
		score = SCORE_WRONG_CALLEE;
	else if (address->key.is_return)
		score = score_return(checked->image, address, no_memory);
	else if (!is_rare || checked->leaves <= LEAVES_MAX)
		score = score_leaf(checked->image, address, no_memory);
	return (is_rare && score > 0 ? 0 : score);
}

static int
by_vaddr(const struct address *a, const struct address *b)
{
	int order = COMPARE(a->key.vaddr, b->key.vaddr);

	return (order != 0 ? order :
			     COMPARE(a->key.is_return, b->key.is_return));
}

/* A debug file alone has only its line tables to show. */
static bool
rows_refute(const struct checked_image *checked, bool *no_memory)
{
	struct row_check rows = { .count = HASH_COUNT(checked->addresses) };

	for (const struct address *address = checked->addresses;
	     address != NULL && !rows.refutes; address = address->hh.next)
		if (address->key.is_return && address->has_caller > 0 &&
		    address->samples >= checked->samples / RARE_IS_ONE_IN)
			*no_memory |= !row_check_add(&rows, checked->image,
			    address->key.vaddr + 1);
	return (rows.refutes);
}

/* A range starts again wherever its total falls to 0. */
static struct evidence
weigh(struct checked_image *checked, bool *no_memory)
{
	struct evidence evidence = { 0 };
	size_t samples = 0;
	long total = 0;

	HASH_SORT(checked->addresses, by_vaddr);
	if (checked->addresses != NULL &&
	    calls_are_known(&checked->image->layout) &&
	    !machine_code_exists(checked->image, no_memory))
		return ((struct evidence){
		    .refutes = rows_refute(checked, no_memory) });
	for (const struct address *address = checked->addresses;
	     address != NULL && !evidence.refutes; address = address->hh.next) {
		int score = score_of(checked, address, no_memory);
		long refusing;

		evidence.support += MOST(-score, 0);
		evidence.against += MOST(score, 0);
		total = MOST(total + score, 0);
		samples += score > 0 ? address->samples : 0;
		samples = total == 0 ? 0 : samples;
		refusing = samples * MANY_IS_ONE_IN >= checked->samples ?
		    REFUSING_WITH_MANY :
		    REFUSING_WITH_FEW;
		evidence.refutes = total >= refusing;
		evidence.raises_doubt |= total >= refusing / 2;
	}
	return (evidence);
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
 * An upgraded package has the old time of its build, and only a new time of its
 * inode. A chmod looks the same, so such a file needs no confirmation.
 */
static enum pmcimage_status
verdict_on(const struct image_check *check, const struct pmcimage *image,
    struct evidence evidence)
{
	struct stat file;

	if (evidence.refutes)
		return (PMCIMAGE_WRONG_CODE);
	if (check->part->sec == 0 || !image_check_dates(image, &file))
		return (PMCIMAGE_FOUND);
	if (is_after_start(file.st_mtim, check->part)) {
		if (evidence.support < CONFIRMING)
			return (PMCIMAGE_CHANGED);
	} else if (!is_after_start(file.st_ctim, check->part)) {
		return (PMCIMAGE_FOUND);
	}
	return (evidence.raises_doubt || evidence.against > evidence.support ?
		PMCIMAGE_CHANGED :
		PMCIMAGE_FOUND);
}

bool
image_check_judge(struct image_check *check)
{
	bool has_refused = false;

	for (struct checked_image *checked = check->images; checked != NULL;
	     checked = checked->hh.next) {
		struct pmcimage *image = checked->image;
		enum pmcimage_status status;

		if (checked->is_judged)
			continue;
		checked->is_judged = true;
		status = verdict_on(check, image,
		    weigh(checked, &check->no_memory));
		HASH_RELEASE(checked->addresses, free);
		if (status == PMCIMAGE_FOUND)
			continue;
		image->was_refused = has_refused = true;
		image->is_used = false;
		checked->replacement = image_check_next(check, image, status);
		check->no_memory |= checked->replacement == NULL;
	}
	check->address_count = 0;
	return (has_refused);
}

static void
free_checked(struct checked_image *checked)
{
	HASH_RELEASE(checked->addresses, free);
	free(checked);
}

void
image_check_release(struct image_check *check)
{
	HASH_RELEASE(check->images, free_checked);
}
