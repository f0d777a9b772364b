/* Compares two records by all that a writer is given. */
#pragma once

#include "logs.h"

#define SAME(member) assert_int_equal(got->member, want->member)

static inline void
assert_same_sample(const struct pmclog_record *got,
    const struct pmclog_record *want)
{
	SAME(depth), SAME(payload_count);
	for (uint32_t i = 0; i < want->depth; i++)
		SAME(pcs[i]);
	for (uint32_t i = 0; i < want->payload_count; i++) {
		SAME(payloads[i].type), SAME(payloads[i].count);
		for (int j = 0; j < want->payloads[i].count; j++)
			SAME(payloads[i].words[j]);
	}
}

static inline void
assert_same(const struct pmclog_record *got, const struct pmclog_record *want)
{
	SAME(type), SAME(time), SAME(pid), SAME(tid), SAME(child), SAME(pmcid);
	SAME(flags), SAME(cpu), SAME(start), SAME(end), SAME(baseaddr);
	SAME(dynaddr), SAME(entryaddr), SAME(value), SAME(rate), SAME(event);
	SAME(data), SAME(dropped), SAME(page_shift), SAME(version);
	SAME(cputype), SAME(tsc_freq), SAME(sec), SAME(nsec);
	assert_string_equal(got->text, want->text == NULL ? "" : want->text);
	assert_same_sample(got, want);
}
