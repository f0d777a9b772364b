/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Above its row, an id has a class of 8 bits and a mode, and then the CPU. But
 * FreeBSD 12 and 13 give the class 4 bits, and start the mode there.
 */
#include "pmcid.h"

#define CLASS_PPC7450 0x0d /* off x86, the lowest class */
#define CLASS_ARMV7 0x10
#define CLASS_ARMV8 0x11

/*
 * The development branch before 14 has ABI 9 and the wide class. An ARMv8 id
 * of that is also a counting one of 13, but those are seldom logged.
 */
static bool
has_narrow_class(const struct pmclog_part *part, uint32_t pmcid)
{
	return (part->format.abi == 9 && (pmcid >> 16 & 0xf) == 0 &&
	    ((pmcid >> 8 & 0xff) != CLASS_ARMV8 ||
		pmclog_cpu_family(part->cputype) != PMCLOG_FAMILY_ARMV8));
}

struct pmcid_fields
pmcid_split(const struct pmclog_part *part, uint32_t pmcid)
{
	enum pmclog_family family = pmclog_cpu_family(part->cputype);
	struct pmcid_fields fields = {
		.cpu = pmcid >> (part->format.abi == 3 ? 24 : 20),
		.mode = pmcid >> 16 & 0x3,
		.class = pmcid >> 8 & 0xff,
	};

	if (!has_narrow_class(part, pmcid))
		return (fields);
	fields.mode = pmcid >> 12 & 0x3;
	fields.class &= 0xf;
	if (family != PMCLOG_FAMILY_X86 && family != PMCLOG_FAMILY_UNKNOWN &&
	    fields.class < CLASS_PPC7450)
		fields.class += CLASS_ARMV7; /* it has lost that bit */
	return (fields);
}
