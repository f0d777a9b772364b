/* Groups places by image, and has some of each one's return addresses checked.
 */
#include "compat/array.h"

#include "frames.h"
#include "review.h"
#include "tally.h"

#define RETURNS_CHECKED 256

/*
 * A signal or a broken stack gives a few false return addresses, and another
 * build nearly all from its first change on.
 */
#define STALE_LEAST 3
#define STALE_PART 3

/* An image's return addresses come first. */
static int
by_image_and_vaddr(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	if (a->image != b->image)
		return (COMPARE((uintptr_t)a->image, (uintptr_t)b->image));
	if (a->is_return != b->is_return)
		return (COMPARE(b->is_return, a->is_return));
	return (COMPARE(a->vaddr, b->vaddr));
}

static int
by_path(const void *left, const void *right)
{
	const struct sampled_image *a = left, *b = right;
	int order = compare_images(pmcimage_info_of(a->image),
	    pmcimage_info_of(b->image));

	if (order == 0)
		order = COMPARE(b->false_returns, a->false_returns);
	return (order != 0 ? order : COMPARE(a->returns, b->returns));
}

static struct sampled_image
review_image(const struct place *places, size_t count,
    const struct pmcimage_timeline *timeline)
{
	struct sampled_image sampled = { places->image,
		.inferred = pmcimage_timeline_inferred(timeline,
		    places->image) };
	uint64_t vaddrs[RETURNS_CHECKED];
	size_t returns = 0;

	while (returns < count && places[returns].is_return)
		returns++;
	for (size_t i = 0; i < returns; i += returns / RETURNS_CHECKED + 1)
		vaddrs[sampled.returns++] = places[i].vaddr + 1;
	if (sampled.returns >= STALE_LEAST)
		sampled.false_returns = pmcimage_false_returns(sampled.image,
		    vaddrs, sampled.returns);
	return (sampled);
}

static bool
append(struct review *review, struct sampled_image sampled)
{
	struct sampled_image *all = array_room(review->all, review->count,
	    sizeof(*all));

	if (all == NULL)
		return (false);
	review->all = all;
	all[review->count++] = sampled;
	return (true);
}

static void
sort(struct review *review)
{
	if (review->count > 0)
		qsort(review->all, review->count, sizeof(*review->all),
		    by_path);
}

static bool
review_sorted(struct review *review, const struct place *places, size_t count,
    const struct pmcimage_timeline *timeline)
{
	for (size_t first = 0, end = 0; end < count; first = end) {
		while (end < count && places[end].image == places[first].image)
			end++;
		if (places[first].image != NULL &&
		    !append(review,
			review_image(places + first, end - first, timeline)))
			return (false);
	}
	sort(review);
	return (true);
}

bool
review_places(struct review *review, const struct table *table,
    const struct pmcimage_timeline *timeline)
{
	struct place *places = array_new(table->row_count, sizeof(*places));
	bool ok;

	if (places == NULL)
		return (false);
	for (uint32_t i = 0; i < table->row_count; i++)
		places[i] = *(const struct place *)table_key(table, i);
	qsort(places, table->row_count, sizeof(*places), by_image_and_vaddr);
	ok = review_sorted(review, places, table->row_count, timeline);
	free(places);
	return (ok);
}

struct pmclog_error
review_log(struct review *review, const struct pmclog_file *log,
    const struct pmcimage_timeline *timeline, const struct selection *selection,
    unsigned jobs)
{
	struct tallies tallies;
	struct pmclog_error error = tallies_count(&tallies,
	    &(struct tally_task){ log,
		{ timeline, selection, .depth = PMCLOG_DEPTH_MAX },
		.places_only = true },
	    jobs);

	if (error.fault == PMCLOG_FAULT_NONE &&
	    !review_places(review, &tallies.places, timeline))
		error.fault = PMCLOG_FAULT_MEMORY;
	tallies_release(&tallies);
	return (error);
}

bool
review_add(struct review *review, const struct review *more)
{
	for (size_t i = 0; i < more->count; i++) {
		const struct sampled_image *sampled = &more->all[i];
		size_t at = 0;

		while (at < review->count &&
		    review->all[at].image != sampled->image)
			at++;
		if (at == review->count && !append(review, *sampled))
			return (false);
		if (sampled->returns > review->all[at].returns)
			review->all[at] = *sampled;
	}
	sort(review);
	return (true);
}

bool
seems_stale(const struct sampled_image *sampled)
{
	return (sampled->false_returns >= STALE_LEAST &&
	    sampled->false_returns * STALE_PART >= sampled->returns);
}
