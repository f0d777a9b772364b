/* SPDX-License-Identifier: BSD-2-Clause */
/* Streams, as pmclog(3) has them: one pass, over bytes as they arrive. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/events/counters.h"
#include "libpmclog/input/framer.h"
#include "libpmclog/input/members.h"
#include "libpmclog/input/unpack.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/bounds.h"
#include "libpmclog/wire/layout.h"
#include "libpmclog/wire/part.h"
#include "pmclog.h"

#include "stream.h"

struct copy {
	size_t to, size, from;
	bool is_text;
};

/* clang-format off */
#define TO(member) offsetof(struct pmclog_ev, pl_u.member), \
	sizeof(((struct pmclog_ev *)NULL)->pl_u.member)
#define COPY(to, from)	{ TO(to), offsetof(struct pmclog_record, from), false }
#define TEXT(to)	{ TO(to), 0, true }

static const struct copy copies[RECORD_TYPES][6] = {
	[PMCLOG_TYPE_DROPNOTIFY] = { COPY(pl_dn.pl_pmcid, pmcid),
	    COPY(pl_dn.pl_cpu, cpu), COPY(pl_dn.pl_flags, flags),
	    COPY(pl_dn.pl_count, dropped) },
	[PMCLOG_TYPE_INITIALIZE] = { COPY(pl_i.pl_version, version),
	    COPY(pl_i.pl_arch, cputype), COPY(pl_i.pl_tsc_freq, tsc_freq),
	    TEXT(pl_i.pl_cpuid) },
	[PMCLOG_TYPE_PCSAMPLE] = { COPY(pl_s.pl_pid, pid),
	    COPY(pl_s.pl_pmcid, pmcid), COPY(pl_s.pl_usermode, flags) },
	[PMCLOG_TYPE_PMCALLOCATE] = { COPY(pl_a.pl_pmcid, pmcid),
	    COPY(pl_a.pl_event, event), COPY(pl_a.pl_flags, flags),
	    COPY(pl_a.pl_rate, rate) },
	[PMCLOG_TYPE_PMCATTACH] = { COPY(pl_t.pl_pmcid, pmcid),
	    COPY(pl_t.pl_pid, pid), TEXT(pl_t.pl_pathname) },
	[PMCLOG_TYPE_PMCDETACH] = { COPY(pl_d.pl_pmcid, pmcid),
	    COPY(pl_d.pl_pid, pid) },
	[PMCLOG_TYPE_PROCCSW] = { COPY(pl_c.pl_pmcid, pmcid),
	    COPY(pl_c.pl_pid, pid), COPY(pl_c.pl_tid, tid),
	    COPY(pl_c.pl_value, value) },
	[PMCLOG_TYPE_PROCEXEC] = { COPY(pl_x.pl_pid, pid),
	    COPY(pl_x.pl_pmcid, pmcid), COPY(pl_x.pl_baseaddr, baseaddr),
	    COPY(pl_x.pl_dynaddr, dynaddr), COPY(pl_x.pl_entryaddr, entryaddr),
	    TEXT(pl_x.pl_pathname) },
	[PMCLOG_TYPE_PROCEXIT] = { COPY(pl_e.pl_pmcid, pmcid),
	    COPY(pl_e.pl_pid, pid), COPY(pl_e.pl_value, value) },
	[PMCLOG_TYPE_PROCFORK] = { COPY(pl_f.pl_oldpid, pid),
	    COPY(pl_f.pl_newpid, child) },
	[PMCLOG_TYPE_SYSEXIT] = { COPY(pl_se.pl_pid, pid) },
	[PMCLOG_TYPE_USERDATA] = { COPY(pl_u.pl_userdata, data) },
	[PMCLOG_TYPE_MAP_IN] = { COPY(pl_mi.pl_pid, pid),
	    COPY(pl_mi.pl_start, start), TEXT(pl_mi.pl_pathname) },
	[PMCLOG_TYPE_MAP_OUT] = { COPY(pl_mo.pl_pid, pid),
	    COPY(pl_mo.pl_start, start), COPY(pl_mo.pl_end, end) },
	[PMCLOG_TYPE_CALLCHAIN] = { COPY(pl_cc.pl_pid, pid),
	    COPY(pl_cc.pl_tid, tid), COPY(pl_cc.pl_pmcid, pmcid),
	    COPY(pl_cc.pl_npc, depth) },
	[PMCLOG_TYPE_PMCALLOCATEDYN] = { COPY(pl_ad.pl_pmcid, pmcid),
	    COPY(pl_ad.pl_event, event), COPY(pl_ad.pl_flags, flags),
	    COPY(pl_ad.pl_rate, rate), TEXT(pl_ad.pl_evname) },
	[PMCLOG_TYPE_THR_CREATE] = { COPY(pl_tc.pl_tid, tid),
	    COPY(pl_tc.pl_pid, pid), COPY(pl_tc.pl_flags, flags),
	    TEXT(pl_tc.pl_tdname) },
	[PMCLOG_TYPE_THR_EXIT] = { COPY(pl_te.pl_tid, tid) },
	[PMCLOG_TYPE_PROC_CREATE] = { COPY(pl_pc.pl_pid, pid),
	    COPY(pl_pc.pl_flags, flags), TEXT(pl_pc.pl_pcomm) },
};
/* clang-format on */

/* pl_pc holds addresses alone, so the flags must not promise a payload. */
static void
copy_chain(struct pmclog_ev_callchain *to, const struct pmclog_record *record)
{
	to->pl_cpuflags = record->cpu << 16 |
	    (record->flags & ~PMCLOG_SAMPLE_MULTIPART);
	to->pl_cpuflags2 = 0;
	for (uint32_t i = 0; i < PMCLOG_DEPTH_MAX; i++)
		to->pl_pc[i] = i < record->depth ? record->pcs[i] : 0;
}

static void
copy_derived(struct pmclog_ev *ev, const struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_CALLCHAIN)
		copy_chain(&ev->pl_u.pl_cc, record);
	else if (record->type == PMCLOG_TYPE_PCSAMPLE)
		ev->pl_u.pl_s.pl_pc = record->pcs[0];
	else if (record->type == PMCLOG_TYPE_MAP_IN)
		ev->pl_u.pl_mi.pl_pageshift = record->page_shift;
	else if (record->type == PMCLOG_TYPE_PMCALLOCATE)
		ev->pl_u.pl_a.pl_evname = record->counter->event->name;
	else if (record->type == PMCLOG_TYPE_INITIALIZE)
		ev->pl_u.pl_i.pl_ts = (struct timespec){ .tv_sec = record->sec,
			.tv_nsec = record->nsec };
}

/* Fills in all but pl_state, pl_count and pl_data. */
static void
ev_from_record(struct pmclog_ev *ev, const struct pmclog_record *record)
{
	uint64_t per_second = record->format.abi == 3 ? NANOSECONDS : 1;

	ev->pl_type = record->type;
	ev->pl_offset = (int64_t)(record->offset + record->length);
	ev->pl_len = (int)record->length;
	ev->pl_tsc = record->time;
	ev->pl_ts.tv_sec = (time_t)(record->time / per_second);
	ev->pl_ts.tv_nsec = (long)(record->time % per_second);
	for (size_t i = 0; i < nitems(copies[0]); i++) {
		const struct copy *copy = &copies[record->type][i];
		char *to = (char *)ev + copy->to;

		if (copy->is_text)
			snprintf(to, copy->size, "%s", record->text);
		else
			memcpy(to, (const char *)record + copy->from,
			    copy->size);
	}
	copy_derived(ev, record);
}

#define READ_SIZE ((size_t)64 * 1024)

struct stream {
	int fd;
	bool closed;	   /* the last record was a CLOSELOG */
	bool has_failed;   /* for good */
	bool has_lost_end; /* an earlier log was not closed */
	size_t count;
	struct pmclog_record record;
	struct pmclog_error error;
	struct pmclog_error cut; /* of an earlier log, until it is taken */
	struct pending_header header;
	struct pmclog_part part;
	struct counters counters;
	struct unpacker unpacker;
	struct queue plain; /* what the framer has yet to use */
	struct framer framer;
};

void *
pmclog_open(int fd)
{
	struct stream *stream = calloc(1, sizeof(*stream));

	if (stream != NULL)
		stream->fd = fd;
	return (stream);
}

void
pmclog_close(void *handle)
{
	struct stream *stream = handle;

	if (stream == NULL)
		return;
	counters_release(&stream->counters);
	part_release(&stream->part);
	unpacker_release(&stream->unpacker);
	free(stream->header.bytes);
	free(stream->plain.memory);
	free(stream);
}

int
pmclog_feed(void *handle, const char *data, int length)
{
	struct stream *stream = handle;
	struct queue *input = &stream->unpacker.input;
	uint8_t *room;

	if (length < 0 || (data == NULL && length > 0) ||
	    stream->fd != PMCLOG_FD_NONE) {
		errno = EINVAL;
		return (-1);
	}
	if ((room = queue_room(input, length)) == NULL)
		return (-1);
	if (data != NULL)
		memcpy(room, data, length);
	input->size += length;
	stream->unpacker.at_end = data == NULL;
	return (0);
}

static enum pmclog_state
fail(struct stream *stream, struct pmclog_error error)
{
	stream->error = error;
	return (PMCLOG_ERROR);
}

#define FAIL(stream, ...) \
	fail(stream, (struct pmclog_error){ PMCLOG_FAULT_##__VA_ARGS__ })

static enum pmclog_state
deliver(struct stream *stream, struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE) {
		stream->has_lost_end = !stream_is_all_closed(stream);
		part_release(&stream->part);
		part_start(&stream->part, record, &stream->header);
	} else if (record->type == PMCLOG_TYPE_PMCALLOCATE) {
		if (stream->counters.count >= LIMIT_COUNTERS)
			return (FAIL(stream, LIMIT, .value = LIMIT_COUNTERS,
			    .detail = "counters"));
		if ((record->counter = counters_allocate(&stream->counters,
			 &stream->part, record)) == NULL)
			return (FAIL(stream, MEMORY));
	} else if (record->type == PMCLOG_TYPE_USERDATA) {
		struct pmclog_note note = note_of(record);

		counters_add_note(&stream->counters, record->part, &note);
	}
	stream->count++;
	return (PMCLOG_OK);
}

bool
stream_is_archive(const void *handle)
{
	const struct stream *stream = handle;

	return (stream->error.fault == PMCLOG_FAULT_NOT_A_LOG &&
	    is_archive(stream->framer.bytes, stream->framer.size));
}

/* A file that has ended too soon to be a log may grow into one. */
static enum pmclog_state
refuse(struct stream *stream)
{
	struct framer *framer = &stream->framer;

	stream->error = framer->flaw;
	if (stream_is_archive(stream))
		stream->error.detail =
		    "an archive, which cannot be read as a stream; extract its "
		    "log with pmclog-filter";
	if (stream->fd != PMCLOG_FD_NONE)
		stream->unpacker.at_end = framer->at_end = false;
	return (PMCLOG_ERROR);
}

static enum framed
frame(struct stream *stream)
{
	struct framer *framer = &stream->framer;
	enum framed framed = framer_next(framer, &stream->record);

	queue_drop(&stream->plain, stream->plain.size - framer->size);
	if (framed == FRAMED_NEEDS_MORE || framed == FRAMED_END)
		return (framed);
	stream->closed = framed == FRAMED_RECORD &&
	    stream->record.type == PMCLOG_TYPE_CLOSELOG;
	return (framed);
}

/* The next record among the plain bytes available. */
static enum pmclog_state
take(struct stream *stream)
{
	const struct pmclog_error *flaw = &stream->framer.flaw;
	struct pmclog_record *record = &stream->record;

	while (!stream->has_failed) {
		switch (frame(stream)) {
		case FRAMED_RECORD:
			part_note_closing(&stream->part, record);
			if (!stream->closed)
				return (deliver(stream, record));
			break;
		case FRAMED_PREAMBLE:
			stream->has_failed = !part_hold_header(&stream->header,
			    record->bytes, record->length, record->offset);
			break;
		case FRAMED_NEEDS_MORE:
		case FRAMED_END:
			return (PMCLOG_REQUIRE_DATA);
		case FRAMED_DAMAGE_STARTS:
			return (fail(stream, *flaw));
		case FRAMED_FLAW:
			if (flaw->fault == PMCLOG_FAULT_VERSION)
				return (fail(stream, *flaw));
			if (flaw->fault == PMCLOG_FAULT_CUT_SHORT)
				stream->cut = *flaw;
			break;
		case FRAMED_REFUSED:
			return (refuse(stream));
		}
	}
	return (FAIL(stream, MEMORY));
}

/* PMCLOG_OK means that there are more plain bytes, or that they have ended. */
static enum pmclog_state
unpack_more(struct stream *stream)
{
	struct unpacker *unpacker = &stream->unpacker;
	struct framer *framer = &stream->framer;
	uint8_t *room = queue_room(&stream->plain, READ_SIZE);
	bool was_at_end = framer->at_end;
	size_t size;

	if (room == NULL)
		return (FAIL(stream, MEMORY));
	size = unpack(unpacker, room, READ_SIZE);
	stream->plain.size += size;
	framer->bytes = queue_head(&stream->plain);
	framer->size = stream->plain.size;
	framer->at_end = size == 0 &&
	    (unpacker->at_end || unpacker->fault != PMCLOG_FAULT_NONE);
	if (size > 0 || (framer->at_end && !was_at_end))
		return (PMCLOG_OK);
	if (unpacker->fault != PMCLOG_FAULT_NONE)
		return (fail(stream,
		    (struct pmclog_error){ .fault = unpacker->fault,
			.offset = framer->offset + framer->size }));
	return (framer->at_end ? PMCLOG_EOF : PMCLOG_REQUIRE_DATA);
}

/* PMCLOG_OK means that there is more input, or that it has ended. */
static enum pmclog_state
read_more(struct stream *stream)
{
	struct unpacker *unpacker = &stream->unpacker;
	uint8_t *room = queue_room(&unpacker->input, READ_SIZE);
	ssize_t got;

	if (room == NULL)
		return (FAIL(stream, MEMORY));
	if ((got = read(stream->fd, room, READ_SIZE)) < 0)
		return (errno == EAGAIN || errno == EINTR ?
			PMCLOG_REQUIRE_DATA :
			FAIL(stream, READ, errno, stream->framer.offset));
	unpacker->input.size += got;
	unpacker->at_end = got == 0;
	return (PMCLOG_OK);
}

/* PMCLOG_OK means that there is more to look at. */
static enum pmclog_state
refill(struct stream *stream)
{
	enum pmclog_state state = unpack_more(stream);
	bool has_fd = stream->fd != PMCLOG_FD_NONE;

	if (state == PMCLOG_REQUIRE_DATA && has_fd)
		state = read_more(stream);
	if (state == PMCLOG_EOF && has_fd)
		stream->unpacker.at_end = false; /* the file may grow */
	if (state == PMCLOG_REQUIRE_DATA && stream->closed &&
	    stream->plain.size + stream->unpacker.input.size == 0)
		return (PMCLOG_EOF);
	return (state);
}

static struct pmclog_error
ending_of(const struct stream *stream)
{
	const struct framer *framer = &stream->framer;

	if (stream->unpacker.decoder != NULL)
		return ((struct pmclog_error){
		    .fault = PMCLOG_FAULT_COMPRESSION,
		    .offset = framer->offset + framer->size });
	if (framer->at_end)
		return (framer->flaw);
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_NONE,
	    .offset = framer->offset });
}

enum pmclog_state
pmclog_stream_next(void *handle, const struct pmclog_record **record)
{
	struct stream *stream = handle;
	enum pmclog_state state;

	do
		state = take(stream);
	while (state == PMCLOG_REQUIRE_DATA &&
	    (state = refill(stream)) == PMCLOG_OK);
	if (state == PMCLOG_EOF)
		stream->error = ending_of(stream);
	*record = state == PMCLOG_OK ? &stream->record : NULL;
	return (state);
}

const struct pmclog_part *
pmclog_stream_part(const void *handle)
{
	const struct stream *stream = handle;

	return (stream->count == 0 ? NULL : &stream->part);
}

bool
stream_is_all_closed(const void *handle)
{
	const struct stream *stream = handle;

	return (stream->count == 0 ||
	    (stream->part.is_closed && !stream->has_lost_end));
}

struct pmclog_error
stream_pop_cut(void *handle)
{
	struct stream *stream = handle;
	struct pmclog_error cut = stream->cut;

	stream->cut.fault = PMCLOG_FAULT_NONE;
	return (cut);
}

const struct pmclog_error *
pmclog_stream_error(const void *handle)
{
	return (&((const struct stream *)handle)->error);
}

int
pmclog_read(void *handle, struct pmclog_ev *ev)
{
	const struct stream *stream = handle;
	const struct pmclog_record *record;

	if ((ev->pl_state = pmclog_stream_next(handle, &record)) != PMCLOG_OK)
		return (-1);
	ev_from_record(ev, record);
	ev->pl_data = (void *)record->bytes;
	ev->pl_count = stream->count;
	return (0);
}
