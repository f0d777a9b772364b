/* Keeps the images that a log uses, and gives each its verdict. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"

#include "calls.h"
#include "evidence.h"
#include "imagecheck.h"
#include "libimage/image/debugalone.h"
#include "machinecode.h"

/* After so many refusals for one path, its remaining files are not tried. */
#define REFUSALS_MAX 8

/* More of either would add nothing. */
#define SAMPLES_MAX 32768
#define ADDRESSES_MAX 1000000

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
		    calls_are_known(&checked->image->layout) &&
		    (machine_code_exists(checked->image, &check->no_memory) ||
			row_check_is_possible(checked->image)))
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
		check->no_memory = true;
	else
		check->address_count += address->samples == 1;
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
				checked->evidence.samples == SAMPLES_MAX))
				checked = NULL;
			if (checked != NULL && !comes_earlier(places, i))
				checked->evidence.samples++;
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
			count_link(link_judge(links, view, places[i + 1],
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
verdict_on(struct image_check *check, struct checked_image *checked)
{
	const struct pmclog_part *part = check->part;
	struct stat file;
	bool has_dates = part->sec != 0 &&
	    image_check_dates(checked->image, &file);
	bool was_written = has_dates && is_after_start(file.st_mtim, part);
	bool is_suspect = was_written ||
	    (has_dates && is_after_start(file.st_ctim, part));
	struct weights weights = evidence_weigh(&checked->evidence,
	    checked->image, is_suspect, &check->no_memory);

	if (is_refuted(checked->image, part, weights))
		return (PMCIMAGE_WRONG_CODE);
	if ((was_written && !weights.confirm) ||
	    (is_suspect && weights.raise_doubt))
		return (PMCIMAGE_CHANGED);
	return (PMCIMAGE_FOUND);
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
		status = verdict_on(check, checked);
		evidence_release(&checked->evidence);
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
	evidence_release(&checked->evidence);
	free(checked);
}

void
image_check_release(struct image_check *check)
{
	HASH_RELEASE(check->images, free_checked);
}
