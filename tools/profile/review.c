/*
 * Groups places by image, and has some of each one's return addresses checked.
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

/* The rows are those of one image, with its return addresses first. */
static struct sampled_image
review_image(const struct table *places, const uint32_t *rows, size_t count,
    const struct pmcimage_timeline *timeline)
{
	struct pmcimage *image = place_at(places, rows[0])->image;
	struct sampled_image sampled = { image,
		.inferred = pmcimage_timeline_inferred(timeline, image) };
	uint64_t vaddrs[RETURNS_CHECKED];
	size_t returns;

	BISECT(returns, 0, count, place_at(places, rows[returns])->is_return);
	for (size_t i = 0; i < returns; i += returns / RETURNS_CHECKED + 1)
		vaddrs[sampled.returns++] = place_at(places, rows[i])->vaddr +
		    1;
	if (sampled.returns >= STALE_LEAST)
		sampled.false_returns = pmcimage_false_returns(sampled.image,
		    vaddrs, sampled.returns);
	return (sampled);
}

static bool
append(struct review *review, struct sampled_image sampled)
{
	return (ARRAY_ADD(review->all, review->count, &sampled));
}

static void
sort(struct review *review)
{
	if (review->count > 0)
		qsort(review->all, review->count, sizeof(*review->all),
		    by_path);
}

bool
review_places(struct review *review, const struct table *places,
    const uint32_t *order, const struct pmcimage_timeline *timeline)
{
	for (size_t first = 0, end; first < places->row_count; first = end) {
		const struct pmcimage *image =
		    place_at(places, order[first])->image;

		BISECT(end, first, places->row_count,
		    place_at(places, order[end])->image == image);
		if (image != NULL &&
		    !append(review,
			review_image(places, order + first, end - first,
			    timeline)))
			return (false);
	}
	sort(review);
	return (true);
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
	    !review_places(review, &tallies.places, tallies.order, timeline))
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
