/* Tables of events, in the form of libpmc's. FreeBSD 12.1 has the old form. */
#ifdef OLD
typedef const char *event[12];
#define EVENT(name) { name, "event=0x1", "An event" }
#define METRIC { 0, 0, "A metric" }
#else
typedef const char *event[15];
#define EVENT(name) { name, 0, "event=0x1", "An event" }
#define METRIC { 0, 0, 0, "A metric" }
#endif

static event small[] = { EVENT("small.zero"), EVENT("small.one"), { 0 } };

/* A metric has no name. In a real table of Silvermont, 3 is the cache misses. */
static event large[] = { EVENT("large.zero"), METRIC, EVENT("large.two"),
	EVENT("large.three"), { 0 } };

static event after[] = { EVENT("after.zero"), EVENT("after.one"), { 0 } };

const struct {
	const char *cpuid, *version, *type;
	event *table;
} pmu_events_map[] = {
	{ "GenuineIntel-6-55-[01234]", "v1", "core", small },
	{ "GenuineIntel-6-(37|55)", "v1", "core", large },
	{ "AuthenticAMD-23-[[:xdigit:]]+", "v1", "core", after },
	{ 0 },
};
