/* SPDX-License-Identifier: BSD-2-Clause */
/* The table of record layouts. pmckit-formats(5) describes it in words. */
#include "libpmclog/support/bounds.h"

#include "layout.h"

/* clang-format off */
#define AT(kind, member) { kind, 0, offsetof(struct pmclog_record, member) }
#define U32(member)	AT(FIELD_U32, member)
#define SPLIT(member)	AT(FIELD_SPLIT, member)
#define ADDRESS(member)	AT(FIELD_ADDRESS, member)
#define JUST(kind)	{ kind, 0, 0 }
#define PAD		JUST(FIELD_PAD)
#define PATH		JUST(FIELD_PATH)
#define NAME(size)	{ FIELD_NAME, size, 0 }

#define FIELDS(...)	(const struct field[]) { __VA_ARGS__, JUST(FIELD_END) }
#define ABI10(...)	.abi10 = FIELDS(__VA_ARGS__)
#define ABI9(...)	.abi9 = FIELDS(__VA_ARGS__)
#define ABI3(...)	.abi3 = FIELDS(__VA_ARGS__)
#define SINCE9(...)	ABI10(__VA_ARGS__), ABI9(__VA_ARGS__)
#define ALWAYS(...)	SINCE9(__VA_ARGS__), ABI3(__VA_ARGS__)

static const struct {
	const struct field *abi10, *abi9, *abi3;
} layouts[RECORD_TYPES] = {
	[PMCLOG_TYPE_CLOSELOG] = {
		ALWAYS(JUST(FIELD_END)) },
	[PMCLOG_TYPE_DROPNOTIFY] = {
		SINCE9(AT(FIELD_OPTIONAL, dropped),
		    U32(pmcid), U32(cpu), U32(flags), U32(dropped)),
		ABI3(JUST(FIELD_END)) },
	[PMCLOG_TYPE_INITIALIZE] = {
		SINCE9(U32(version), U32(cputype), AT(FIELD_U64, tsc_freq),
		    JUST(FIELD_TIMESPEC), NAME(64)),
		ABI3(U32(version), U32(cputype)) },
	[PMCLOG_TYPE_PCSAMPLE] = {
		ABI3(U32(pid), JUST(FIELD_PC), U32(pmcid), U32(flags)) },
	[PMCLOG_TYPE_PMCALLOCATE] = {
		SINCE9(U32(pmcid), U32(event), U32(flags), PAD, SPLIT(rate)),
		ABI3(U32(pmcid), U32(event), U32(flags)) },
	[PMCLOG_TYPE_PMCATTACH] = {
		ALWAYS(U32(pmcid), U32(pid), PATH) },
	[PMCLOG_TYPE_PMCDETACH] = {
		ALWAYS(U32(pmcid), U32(pid)) },
	[PMCLOG_TYPE_PROCCSW] = {
		SINCE9(SPLIT(value), U32(pmcid), U32(pid), U32(tid), PAD),
		ABI3(U32(pmcid), SPLIT(value), U32(pid)) },
	[PMCLOG_TYPE_PROCEXEC] = {
		ABI10(U32(pid), U32(pmcid), ADDRESS(baseaddr), ADDRESS(dynaddr),
		    PATH),
		ABI9(U32(pid), U32(pmcid), ADDRESS(entryaddr), PATH),
		ABI3(U32(pid), ADDRESS(entryaddr), U32(pmcid), PATH) },
	[PMCLOG_TYPE_PROCEXIT] = {
		SINCE9(U32(pmcid), U32(pid), SPLIT(value)),
		ABI3(U32(pmcid), SPLIT(value), U32(pid)) },
	[PMCLOG_TYPE_PROCFORK] = {
		ALWAYS(U32(pid), U32(child)) },
	[PMCLOG_TYPE_SYSEXIT] = {
		SINCE9(U32(pid), PAD),
		ABI3(U32(pid)) },
	[PMCLOG_TYPE_USERDATA] = {
		SINCE9(U32(data), PAD, JUST(FIELD_NOTE)),
		ABI3(U32(data), JUST(FIELD_NOTE)) },
	[PMCLOG_TYPE_MAP_IN] = {
		SINCE9(U32(pid), JUST(FIELD_PAGE_SHIFT), ADDRESS(start), PATH),
		ABI3(U32(pid), ADDRESS(start), PATH) },
	[PMCLOG_TYPE_MAP_OUT] = {
		SINCE9(U32(pid), PAD, ADDRESS(start), ADDRESS(end)),
		ABI3(U32(pid), ADDRESS(start), ADDRESS(end)) },
	[PMCLOG_TYPE_CALLCHAIN] = {
		SINCE9(U32(pid), U32(tid), U32(pmcid), JUST(FIELD_CPUFLAGS),
		    JUST(FIELD_CHAIN)),
		ABI3(U32(pid), U32(pmcid), JUST(FIELD_CPUFLAGS),
		    JUST(FIELD_CHAIN)) },
	[PMCLOG_TYPE_PMCALLOCATEDYN] = {
		SINCE9(U32(pmcid), U32(event), U32(flags), PAD,
		    AT(FIELD_DYN_RATE, rate), NAME(64)),
		ABI3(U32(pmcid), U32(event), U32(flags), NAME(64)) },
	[PMCLOG_TYPE_THR_CREATE] = {
		SINCE9(U32(tid), U32(pid), U32(flags), PAD, NAME(20)) },
	[PMCLOG_TYPE_THR_EXIT] = {
		SINCE9(U32(tid), PAD) },
	[PMCLOG_TYPE_PROC_CREATE] = {
		SINCE9(U32(pid), U32(flags), NAME(20)) },
};
/* clang-format on */

bool
layout_knows_abi(unsigned abi)
{
	return (abi == 3 || abi == 9 || abi == 10);
}

bool
layout_knows_format(struct pmclog_format format)
{
	return (layout_knows_abi(format.abi) &&
	    (format.word_size == 4 || format.word_size == 8));
}

bool
layout_knows_minor(uint32_t version)
{
	unsigned abi = version >> 24, minor = version >> 16 & 0xff;

	return (minor <= (abi == 3 ? 1U : abi == 9 ? 3U : 0U));
}

const struct field *
layout_of(unsigned abi, enum pmclog_type type)
{
	if ((size_t)type >= nitems(layouts))
		return (NULL);
	if (abi == 3)
		return (layouts[type].abi3);
	return (abi == 9 ? layouts[type].abi9 : layouts[type].abi10);
}

/* ABI 3 numbers the first three types from 0, and no kernel wrote its 3. */
enum pmclog_type
layout_type(unsigned abi, unsigned wire_type)
{
	if (abi == 3 && wire_type <= 3)
		return (wire_type == 3 ? PMCLOG_TYPE_UNKNOWN : wire_type + 1);
	return (layout_of(abi, wire_type) ? wire_type : PMCLOG_TYPE_UNKNOWN);
}

unsigned
layout_wire_type(unsigned abi, enum pmclog_type type)
{
	return (abi == 3 && type <= PMCLOG_TYPE_INITIALIZE ? type - 1 : type);
}
