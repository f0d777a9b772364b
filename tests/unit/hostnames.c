/* Names from libpmc, for which this program stands in, faults and all. */
#include "libpmclog/events/hostnames.h"
#include "unit.h"

const char *pmc_pmu_event_get_by_idx(const char *cpuid, int index);
int pmc_pmu_idx_get_by_event(const char *cpuid, const char *name);

static const struct host_pmc host = { NULL, 0x0a000000, "GenuineIntel-6-4D-8",
	"15.0-RELEASE" };
static const struct pmclog_part made_here = { .version = 0x0a000000,
	.cpuid = "GenuineIntel-6-4D-8" };

/* 1 has no name, and 2 lies in the table of another CPU. */
const char *
pmc_pmu_event_get_by_idx(const char *cpuid, int index)
{
	if (index == 1 || strcmp(cpuid, host.cpuid) != 0)
		abort();
	return (index == 0x6a ? "cpu_clk_unhalted.core_p" : "of.another");
}

int
pmc_pmu_idx_get_by_event(const char *cpuid, const char *name)
{
	(void)cpuid;
	return (strcmp(name, "cpu_clk_unhalted.core_p") == 0 ? 0x6a : -1);
}

static const char *
name_of(const struct pmclog_part *part, uint32_t index)
{
	static char name[PMCLOG_NAME_MAX + 1];

	return (host_event_name(&host, part, index, name) ? name : "none");
}

TEST(a_log_of_this_machine_gets_the_name)
{
	struct pmclog_part part = made_here;

	assert_string_equal(name_of(&part, 0x6a), "cpu_clk_unhalted.core_p");
	memcpy(part.release, host.release, sizeof(part.release));
	assert_string_equal(name_of(&part, 0x6a), "cpu_clk_unhalted.core_p");
}

TEST(a_log_of_another_gets_none)
{
	struct pmclog_part parts[] = { made_here, made_here, made_here };

	parts[0].version = 0x0a010000;
	parts[1].cpuid[18] = '9';
	parts[2].release[0] = '9';
	for (size_t i = 0; i < nitems(parts); i++)
		assert_string_equal(name_of(&parts[i], 0x6a), "none");
}

TEST(a_bad_index_or_a_missing_library_costs_only_the_name)
{
	struct host_pmc without = host;
	char name[PMCLOG_NAME_MAX + 1];

	assert_string_equal(name_of(&made_here, 1), "none");
	assert_string_equal(name_of(&made_here, 2), "none");
	without.library = "libpmc-absent.so";
	assert_false(host_event_name(&without, &made_here, 0x6a, name));
}

RUN_TESTS(cmocka_unit_test(a_log_of_this_machine_gets_the_name),
    cmocka_unit_test(a_log_of_another_gets_none),
    cmocka_unit_test(a_bad_index_or_a_missing_library_costs_only_the_name))
