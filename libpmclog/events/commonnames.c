/*
 * The indexes are those of FreeBSD 13.2 and 15.1, whose tables for these CPUs
 * are equal. The first row that matches a cpuid counts.
 */
#include <regex.h>
#include <stdbool.h>

#include "libpmclog/support/array.h"

#include "commonnames.h"

#define NAMES_MAX 8
#define NONE (-1)

static const char *const intel[NAMES_MAX] = { "cpu_clk_unhalted.thread",
	"cpu_clk_unhalted.thread_p", "cpu_clk_unhalted.core",
	"cpu_clk_unhalted.core_p", "inst_retired.any", "inst_retired.any_p",
	"longest_lat_cache.miss", "br_misp_retired.all_branches" };

static const char *const amd[NAMES_MAX] = { "ls_not_halted_cyc", "ex_ret_instr",
	"l3_comb_clstr_state.request_miss", "ex_ret_brn_misp" };

/*
 * Each pattern demands a stepping: FreeBSD 12.1 logs none, and its order of
 * events depends on the machine that built it.
 */
#define INTEL(models) intel, "^GenuineIntel-6-(" models ")-"
#define INTEL_55(steppings) intel, "^GenuineIntel-6-55-" steppings "$"
#define AMD(models) amd, "^(" models ")-"

/* clang-format off */
static const struct {
	const char *const *names;
	const char *pattern;
	int16_t indexes[NAMES_MAX]; /* of each name */
} cpus[] = {
	{ INTEL("97|9A|B[7AF]"), { 299, 300, 296, 297, 301, 380, 161, 295 } }, /* alderlake */
	{ INTEL("1C|26|27|36|35"), { NONE, NONE, 234, 235, 240, 241, NONE, NONE } }, /* bonnell */
	{ INTEL("3D|47"), { 683, 685, NONE, NONE, 702, 703, 109, 671 } }, /* broadwell */
	{ INTEL("56"), { 283, 285, NONE, NONE, 302, 303, 110, 271 } }, /* broadwellde */
	{ INTEL("4F"), { 315, 317, NONE, NONE, 334, 335, 110, 303 } }, /* broadwellx */
	{ INTEL_55("[56789ABCDEF]"), { 2337, 2339, NONE, NONE, 2356, 2357, 27, 2324 } }, /* cascadelakex */
	{ INTEL("96"), { NONE, NONE, 77, 78, 84, 85, 1, 71 } }, /* elkhartlake */
	{ INTEL("5C|5F"), { NONE, NONE, 138, 139, 144, 145, 4, 132 } }, /* goldmont */
	{ INTEL("7A"), { NONE, NONE, 136, 137, 142, 143, 4, 130 } }, /* goldmontplus */
	{ INTEL("3C|45|46"), { 294, 296, NONE, NONE, 307, 308, 38, 283 } }, /* haswell */
	{ INTEL("3F"), { 305, 307, NONE, NONE, 318, 319, 38, 294 } }, /* haswellx */
	{ INTEL("7D|7E|A7"), { 309, 310, NONE, NONE, 325, 326, 24, 297 } }, /* icelake */
	{ INTEL("6A|6C"), { 340, 341, NONE, NONE, 356, 357, 22, 328 } }, /* icelakex */
	{ INTEL("3A"), { 277, 279, NONE, NONE, 297, 298, 41, 266 } }, /* ivybridge */
	{ INTEL("3E"), { 312, 314, NONE, NONE, 332, 333, 41, 301 } }, /* ivytown */
	{ INTEL("2D"), { 298, 300, NONE, NONE, 309, 310, 47, 285 } }, /* jaketown */
	{ INTEL("57|85"), { 343, 344, NONE, NONE, 346, 347, NONE, 332 } }, /* knightslanding */
	{ INTEL("1E|1F|1A"), { 472, 473, NONE, NONE, 483, 484, 82, NONE } }, /* nehalemep */
	{ INTEL("2E"), { 472, 473, NONE, NONE, 483, 484, 82, NONE } }, /* nehalemex */
	{ INTEL("2A"), { 311, 313, NONE, NONE, 322, 323, 47, 298 } }, /* sandybridge */
	{ INTEL("8F"), { 252, 253, NONE, NONE, 268, 269, 27, 235 } }, /* sapphirerapids */
	{ INTEL("37|4D|4C"), { NONE, NONE, 105, 106, 110, 111, 3, 99 } }, /* silvermont */
	{ INTEL("[4589]E|A[56]"), { 450, 452, NONE, NONE, 469, 470, 27, 437 } }, /* skylake */
	{ INTEL_55("[01234]"), { 346, 348, NONE, NONE, 365, 366, 27, 333 } }, /* skylakex */
	{ INTEL("8[CD]"), { 155, 156, NONE, NONE, 173, 174, 21, 143 } }, /* tigerlake */
	{ INTEL("86"), { NONE, NONE, 230, 231, 237, 238, 7, 223 } }, /* tremontx */
	{ INTEL("2C"), { 448, 449, NONE, NONE, 459, 460, 67, 443 } }, /* westmereep_dp */
	{ INTEL("25"), { 485, 486, NONE, NONE, 496, 497, 67, 480 } }, /* westmereep_sp */
	{ INTEL("2F"), { 485, 486, NONE, NONE, 496, 497, 67, 480 } }, /* westmereex */
	{ AMD("AuthenticAMD-23-[012][0-9A-F]|HygonGenuine-24-00"), { 156, 61, 58, 64 } }, /* amdzen1 */
	{ AMD("AuthenticAMD-23-[0-9A-F]+"), { 181, 69, 66, 72 } }, /* amdzen2 */
	/* The other models of family 25 have another table in 15.1. */
	{ AMD("AuthenticAMD-25-[0245][0-9A-F]"), { 203, 76, 73, 79 } }, /* amdzen3 */
};
/* clang-format on */

static bool
matches(const char *pattern, const char *cpuid)
{
	regex_t regex;
	bool is_match;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
		return (false);
	is_match = regexec(&regex, cpuid, 0, NULL, 0) == 0;
	regfree(&regex);
	return (is_match);
}

const char *
common_event_name(const char *cpuid, uint32_t index)
{
	for (size_t i = 0; i < nitems(cpus); i++) {
		if (!matches(cpus[i].pattern, cpuid))
			continue;
		for (size_t j = 0; j < NAMES_MAX; j++)
			if (cpus[i].indexes[j] == (int64_t)index &&
			    cpus[i].names[j] != NULL)
				return (cpus[i].names[j]);
		break;
	}
	return (NULL);
}
