/* SPDX-License-Identifier: BSD-2-Clause */
/* The fields of a counter's id. */
#pragma once

#include "pmclog.h"

#define PMCID_CLASS_AND_ROW(pmcid) ((pmcid)&0xffff)

/* Hashes `pmcid` to `bits` bits. */
#define PMCID_HASH(pmcid, bits) \
	((uint32_t)((pmcid)*0x9e3779b9U) >> (32 - (bits)))

struct pmcid_fields {
	uint32_t cpu; /* all ones for a process's counter */
	enum pmclog_mode mode;
	uint32_t class;
};

/* Takes apart an id of a counter of `part`. */
struct pmcid_fields pmcid_split(const struct pmclog_part *part, uint32_t pmcid);
