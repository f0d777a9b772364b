/* SPDX-License-Identifier: BSD-2-Clause */
/* Words for each fault. */
#include <stdio.h>
#include <string.h>

#include "libpmclog/input/manifest.h"

static void
describe_damage(const struct pmclog_error *error, char *text, size_t size)
{
	const char *cause = error->detail == NULL ? "" : error->detail;
	const char *joint = error->detail == NULL ? "" : ", as in ";
	uintmax_t offset = error->offset, length = error->value;

	if (length == 0)
		snprintf(text, size, "damaged at offset %ju%s%s", offset, joint,
		    cause);
	else
		snprintf(text, size,
		    "damaged: skipped %ju bytes at offset %ju%s%s", length,
		    offset, joint, cause);
}

char *
pmclog_error_text(const struct pmclog_error *error, char *text, size_t size)
{
	uintmax_t offset = error->offset, value = error->value;

	switch (error->fault) {
	case PMCLOG_FAULT_NONE:
		snprintf(text, size, "no error");
		break;
	case PMCLOG_FAULT_MEMORY:
		snprintf(text, size, "out of memory");
		break;
	case PMCLOG_FAULT_OPEN:
		snprintf(text, size, "%s", strerror(error->errnum));
		break;
	case PMCLOG_FAULT_READ:
		snprintf(text, size, "cannot read at offset %ju: %s", offset,
		    strerror(error->errnum));
		break;
	case PMCLOG_FAULT_SPOOL:
		snprintf(text, size,
		    "cannot write a temporary copy of the log in $TMPDIR: %s",
		    strerror(error->errnum));
		break;
	case PMCLOG_FAULT_SPOOL_LIMIT:
		snprintf(text, size,
		    "a temporary copy of the log needs more than %ju bytes, "
		    "which is half of the free space in $TMPDIR",
		    value);
		break;
	case PMCLOG_FAULT_EXPANSION:
		snprintf(text, size,
		    "decompresses to more than %ju MiB and %ju times its size, "
		    "which is the limit; if the file is valid, decompress it "
		    "first",
		    offset >> 20, value);
		break;
	case PMCLOG_FAULT_LIMIT:
		snprintf(text, size, "has more than %ju %s, which is the limit",
		    value, error->detail);
		break;
	case PMCLOG_FAULT_EMPTY:
		snprintf(text, size, "is empty");
		break;
	case PMCLOG_FAULT_NOT_A_LOG:
		snprintf(text, size, "not a hwpmc log (from pmcstat -O)%s%s",
		    error->detail == NULL ? "" : ", but ",
		    error->detail == NULL ? "" : error->detail);
		break;
	case PMCLOG_FAULT_VERSION:
		snprintf(text, size,
		    "the log at offset %ju is of version %ju.%ju; only 3, 9 "
		    "and 10 can be read",
		    offset, value >> 24, value >> 16 & 0xff);
		break;
	case PMCLOG_FAULT_CHANGED:
		snprintf(text, size,
		    "changed near offset %ju while it was being read", offset);
		break;
	case PMCLOG_FAULT_CUT_SHORT:
		snprintf(text, size,
		    "the log ends inside a record at offset %ju", offset);
		break;
	case PMCLOG_FAULT_DAMAGE:
		describe_damage(error, text, size);
		break;
	case PMCLOG_FAULT_COMPRESSION:
		snprintf(text, size,
		    "the compressed data is cut short or damaged; %ju bytes of "
		    "the log could be read",
		    offset);
		break;
	case PMCLOG_FAULT_UNKNOWN_TYPE:
		snprintf(text, size,
		    "has records of unknown type %ju, the first at offset %ju",
		    value, offset);
		break;
	case PMCLOG_FAULT_UNKNOWN_MINOR:
		snprintf(text, size,
		    "version %ju.%ju is newer than any known; it is read as "
		    "version %ju",
		    value >> 24, value >> 16 & 0xff, value >> 24);
		break;
	case PMCLOG_FAULT_MEMBER:
		snprintf(text, size,
		    "the archive is cut short or damaged, so names or samples "
		    "may be lost");
		break;
	case PMCLOG_FAULT_ARCHIVE:
		snprintf(text, size, "the archive cannot be read: %s",
		    error->detail);
		break;
	case PMCLOG_FAULT_ARCHIVE_VERSION:
		snprintf(text, size,
		    "the archive is of version %ju, and this pmckit reads only "
		    "version %d",
		    value, ARCHIVE_VERSION);
		break;
	case PMCLOG_FAULT_OPTIONS:
		snprintf(text, size, "%s", error->detail);
		break;
	case PMCLOG_FAULT_AGAIN:
		snprintf(text, size, "no samples are ready yet");
		break;
	}
	return (text);
}
