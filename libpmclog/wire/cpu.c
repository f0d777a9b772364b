/* SPDX-License-Identifier: BSD-2-Clause */
/* What the cputype in a log's first record stands for. */
#include "libpmclog/support/array.h"
#include "pmclog.h"

static const struct {
	uint32_t cputype;
	const char *name;
} names[] = {
	{ 0x000, "AMD_K7" },
	{ 0x001, "AMD_K8" },
	{ 0x080, "INTEL_P5" },
	{ 0x081, "INTEL_P6" },
	{ 0x082, "INTEL_CL" },
	{ 0x083, "INTEL_PII" },
	{ 0x084, "INTEL_PIII" },
	{ 0x085, "INTEL_PM" },
	{ 0x086, "INTEL_PIV" },
	{ 0x087, "INTEL_CORE" },
	{ 0x088, "INTEL_CORE2" },
	{ 0x089, "INTEL_CORE2EXTREME" },
	{ 0x08a, "INTEL_ATOM" },
	{ 0x08b, "INTEL_COREI7" },
	{ 0x08c, "INTEL_WESTMERE" },
	{ 0x08d, "INTEL_SANDYBRIDGE" },
	{ 0x08e, "INTEL_IVYBRIDGE" },
	{ 0x08f, "INTEL_SANDYBRIDGE_XEON" },
	{ 0x090, "INTEL_IVYBRIDGE_XEON" },
	{ 0x091, "INTEL_HASWELL" },
	{ 0x092, "INTEL_ATOM_SILVERMONT" },
	{ 0x093, "INTEL_NEHALEM_EX" },
	{ 0x094, "INTEL_WESTMERE_EX" },
	{ 0x095, "INTEL_HASWELL_XEON" },
	{ 0x096, "INTEL_BROADWELL" },
	{ 0x097, "INTEL_BROADWELL_XEON" },
	{ 0x098, "INTEL_SKYLAKE" },
	{ 0x099, "INTEL_SKYLAKE_XEON" },
	{ 0x09a, "INTEL_ATOM_GOLDMONT" },
	{ 0x09b, "INTEL_ICELAKE" },
	{ 0x09c, "INTEL_ICELAKE_XEON" },
	{ 0x09d, "INTEL_ALDERLAKE" },
	{ 0x09e, "INTEL_ATOM_GOLDMONT_P" },
	{ 0x09f, "INTEL_ATOM_TREMONT" },
	{ 0x0a0, "INTEL_EMERALD_RAPIDS" },
	{ 0x0a1, "INTEL_ALDERLAKEN" },
	{ 0x0a2, "INTEL_GRANITE_RAPIDS" },
	{ 0x0a3, "INTEL_METEOR_LAKE" },
	{ 0x0a4, "INTEL_SAPPHIRE_RAPIDS" },
	{ 0x300, "PPC_7450" },
	{ 0x340, "PPC_E500" },
	{ 0x380, "PPC_970" },
	{ 0x390, "PPC_POWER8" },
	{ 0x400, "GENERIC" },
	{ 0x500, "ARMV7_CORTEX_A5" },
	{ 0x501, "ARMV7_CORTEX_A7" },
	{ 0x502, "ARMV7_CORTEX_A8" },
	{ 0x503, "ARMV7_CORTEX_A9" },
	{ 0x504, "ARMV7_CORTEX_A15" },
	{ 0x505, "ARMV7_CORTEX_A17" },
	{ 0x600, "ARMV8_CORTEX_A53" },
	{ 0x601, "ARMV8_CORTEX_A57" },
	{ 0x602, "ARMV8_CORTEX_A76" },
};

const char *
pmclog_cpu_name(uint32_t cputype)
{
	for (size_t i = 0; i < nitems(names); i++)
		if (names[i].cputype == cputype)
			return (names[i].name);
	return (NULL);
}

enum pmclog_family
pmclog_cpu_family(uint32_t cputype)
{
	static const enum pmclog_family by_block[] = {
		[0] = PMCLOG_FAMILY_X86,
		[3] = PMCLOG_FAMILY_POWERPC,
		[5] = PMCLOG_FAMILY_ARMV7,
		[6] = PMCLOG_FAMILY_ARMV8,
	};

	if (cputype >> 8 >= nitems(by_block))
		return (PMCLOG_FAMILY_UNKNOWN);
	return (by_block[cputype >> 8]);
}
