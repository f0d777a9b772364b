/* Puts figures into words. */
#include <inttypes.h>

#include "phrases.h"

double
percent(uint64_t part, uint64_t whole)
{
	double share = 100 * (double)part / (double)whole;

	if (part == 0 || part == whole)
		return (part == 0 ? 0 : 100);
	return (share < 0.01 ? 0.01 : share > 99.99 ? 99.99 : share);
}

static void
describe_seconds(struct text *text, double seconds, bool rough)
{
	if (rough && seconds < 1)
		text_puts(text, "about a second or less");
	else if (rough)
		text_printf(text, "about %.0f s", seconds);
	else if (seconds < 0.001)
		text_printf(text, "%.3f ms", 1000 * seconds);
	else if (seconds < 1)
		text_printf(text, "%.1f ms", 1000 * seconds);
	else
		text_printf(text, "%.2f s", seconds);
}

void
describe_profile(struct text *text, enum dialect dialect,
    const struct profile *profile)
{
	const struct extent *extent = &profile->extent;

	text_puts(text, profile->event->named ? "" : "event ");
	text_escape(text, dialect, profile->event->name);
	text_printf(text, ": %" PRIu64 " sample%s over ", profile->samples,
	    plural(profile->samples));
	if (extent->seconds > 0 || extent->ticks == 0)
		describe_seconds(text, extent->seconds, extent->rough);
	if (extent->ticks > 0)
		text_printf(text, "%s%" PRIu64 " tick%s",
		    extent->seconds > 0 ? " and " : "", extent->ticks,
		    plural(extent->ticks));
	text_printf(text, " on %u CPU%s", extent->cpus, plural(extent->cpus));
}
