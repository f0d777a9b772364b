/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns the body of a record into a struct pmclog_record, by its layout. */
#pragma once

#include "libpmclog/support/cursor.h"

#include "layout.h"

/* Memory for the fields that cannot point into the log's own bytes. */
struct spill {
	char name[PMCLOG_NAME_MAX + 1];
	struct pmclog_payload payloads[PMCLOG_PAYLOADS_MAX];
	uint64_t words[PMCLOG_PAYLOADS_MAX * UINT8_MAX + PMCLOG_DEPTH_MAX];
};

/*
 * Fills in the layout's members of a record whose format is set. Returns false
 * if the bytes cannot be such a record. Bytes past the last field are ignored.
 */
bool decode_body(const struct field *field, struct cursor body,
    struct spill *spill, struct pmclog_record *record);
