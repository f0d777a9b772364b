/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Collects evidence from the sampled addresses of each image, and accepts or
 * rejects its file.
 */
#include "libimage/image/debugfile.h"
#include "libimage/image/space.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/hash.h"
#include "libpmclog/support/threads/thread_pool.h"
#include "pmcimage.h"

#include "calls.h"
#include "evidence.h"
#include "imagecheck.h"
#include "machinecode.h"

/*
 * After this many rejections for one path, its remaining files are not tried.
 */
#define REFUSALS_MAX 8

/* More samples, addresses or links would add nothing. */
#define SAMPLES_MAX 32768
#define ADDRESSES_MAX 1000000
#define LINKS_MAX 2000000

/*
 * An image with this many samples needs no more that are picked for its sake.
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
comes_earlier(const struct pmcimage_place *places, size_t index)
{
	for (size_t i = index; i-- > 0;)
		if (places[i].image == places[index].image)
			return (true);
	return (false);
}

/* Where an address's entry is. */
struct address_ref {
	struct evidence *evidence; /* NULL if it is not being checked */
	uintptr_t index;
};

static struct address *
address_at(struct address_ref ref)
{
	return (ref.evidence == NULL ? NULL :
				       &ref.evidence->addresses[ref.index]);
}

/* The evidence of places[index], or NULL if it takes none. */
static struct evidence *
enter_image(struct image_check *check, const struct pmcimage_place *places,
    size_t index)
{
	struct checked_image *checked = find_checked(check,
	    places[index].image);

	if (checked == NULL || checked->is_judged || check->out_of_memory ||
	    checked->evidence.samples == SAMPLES_MAX)
		return (NULL);
	if (!comes_earlier(places, index) &&
	    ++checked->evidence.samples == SAMPLES_ENOUGH)
		check->sufficient_count++;
	return (&checked->evidence);
}

static void
count_addresses(struct image_check *check, const struct pmcimage_place *places,
    size_t depth, struct address_ref *refs)
{
	struct evidence *evidence = NULL;

	for (size_t i = 0; i < depth; i++) {
		struct address *address;

		if (i == 0 || places[i].image != places[i - 1].image)
			evidence = enter_image(check, places, i);
		refs[i] = (struct address_ref){ .evidence = NULL };
		if (evidence == NULL || check->out_of_memory ||
		    (address = count_address(check, evidence, places[i])) ==
			NULL)
			continue;
		refs[i] = (struct address_ref){ .evidence = evidence,
			.index = address - evidence->addresses };
		if (i > 0)
			address->callee = places[i - 1];
		address->has_caller += i + 1 < depth &&
		    places[i + 1].image != NULL &&
		    image_is_found(places[i + 1].image);
	}
}

/* What tells links apart, callee first. A key, with no padding. */
struct link_key {
	uint64_t vaddrs[2];
	uint64_t spaces; /* a digest */
	struct pmcimage *images[2];
	struct address_ref refs[2];
	uint32_t are_returns[2];
};

struct met_link {
	struct pmcimage_view view; /* of its first sample */
	struct link link;
};

static struct pmcimage_place
end_of_link(const struct link_key *key, size_t end)
{
	return ((struct pmcimage_place){ .image = key->images[end],
	    .vaddr = key->vaddrs[end],
	    .is_return = key->are_returns[end] });
}

void
image_check_add_chain(struct image_check *check, struct met_links *links,
    struct pmcimage_view view, const struct pmcimage_place *places,
    size_t depth)
{
	struct met_link new = { .view = view };
	struct address_ref refs[PMCLOG_DEPTH_MAX];

	count_addresses(check, places, depth, refs);
	for (size_t i = 1; i < depth && !check->out_of_memory; i++) {
		const struct pmcimage_place *callee = &places[i - 1];
		const struct pmcimage_place *caller = &places[i];
		struct link_key key;
		uint32_t row;

		if (caller->image == NULL || callee->image == NULL ||
		    links->count == LINKS_MAX ||
		    (refs[i - 1].evidence == NULL && refs[i].evidence == NULL))
			continue;
		key = (struct link_key){
			.vaddrs = { callee->vaddr, caller->vaddr },
			.spaces = space_digest(links_space_of(view,
			    caller->image)),
			.images = { callee->image, caller->image },
			.refs = { refs[i - 1], refs[i] },
			.are_returns = { callee->is_return, caller->is_return }
		};
		row = table_add(&links->keys, &key, sizeof(key), 1);
		check->out_of_memory = row == TABLE_NO_ROW ||
		    (row == links->count &&
			!ARRAY_ADD(links->all, links->count, &new));
	}
}

/*
 * A wrong link counts against the file of the function that cannot reach the
 * callee. If the chain itself may be wrong, it counts once for the call, and
 * not for each of the callee's addresses.
 */
static void
count_link(struct link link, const struct link_key *key, uint32_t samples)
{
	struct address *callee = address_at(key->refs[0]), *blamed = NULL;
	bool fits = link.kind == LINK_DIRECT ||
	    (link.kind == LINK_SKIPPED && link.other.is_return);

	for (size_t i = 0; fits && i < 2; i++)
		if (key->refs[i].evidence != NULL)
			address_at(key->refs[i])->is_confirmed += samples;
	if (link.kind == LINK_DIRECT && callee != NULL)
		callee->is_called += samples;
	if (link.kind == LINK_IMPOSSIBLE && link.other.image == key->images[0])
		blamed = callee;
	else if (link.kind >= LINK_UNLIKELY &&
	    link.other.image == key->images[1])
		blamed = address_at(key->refs[1]);
	if (blamed != NULL)
		blamed->is_refuted += samples;
}

/* A thread is not worth fewer links. */
#define LINKS_PER_THREAD 1024

struct classifying {
	struct met_links *links;
	size_t threads;
};

/* Each takes the links of some callers, so that its cache serves them all. */
static bool
classify_share(void *context, size_t index)
{
	const struct classifying *task = context;
	struct met_links *links = task->links;
	struct link_cache *cache = link_cache_new();
	bool ok = cache != NULL;

	for (size_t i = 0; ok && i < links->count; i++) {
		const struct link_key *key = table_key(&links->keys, i);

		if ((key->vaddrs[1] >> 12) % task->threads == index)
			links->all[i].link = link_classify(cache,
			    links->all[i].view, end_of_link(key, 1),
			    end_of_link(key, 0));
	}
	ok = ok && !link_cache_failed(cache);
	link_cache_free(cache);
	return (ok);
}

/* Reads the symbols of the index-th image, which any thread would wait for. */
static bool
read_symbols(void *images, size_t index)
{
	bool out_of_memory = false;

	machine_code_bounds(*(struct pmcimage *const *)table_key(images, index),
	    0, &out_of_memory);
	return (!out_of_memory);
}

static bool
classify_links(struct met_links *links, unsigned jobs)
{
	struct classifying task = { .links = links,
		.threads = workers_for(links->count / LINKS_PER_THREAD, jobs) };
	struct table images = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < links->count; i++) {
		const struct link_key *key = table_key(&links->keys, i);

		ok = table_add(&images, &key->images[1],
			 sizeof(struct pmcimage *), 0) != TABLE_NO_ROW;
	}
	ok = ok &&
	    parallel_for(images.row_count, jobs, read_symbols, &images) &&
	    parallel_for(task.threads, jobs, classify_share, &task);
	table_release(&images);
	return (ok);
}

bool
met_links_finish(struct met_links *links, unsigned jobs)
{
	bool ok = classify_links(links, jobs);

	for (size_t i = 0; ok && i < links->count; i++)
		count_link(links->all[i].link, table_key(&links->keys, i),
		    links->keys.rows[i].count);
	table_release(&links->keys);
	free(links->all);
	return (ok);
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
