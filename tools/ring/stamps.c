/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each CPU's samples come in order, but one CPU's may come minutes after those
 * of another. So only a CPU's own samples can show that a stamp is wrong, or
 * that the clock went back. Other records can only fail to confirm a stamp.
 */
#include "compat/clock.h"
#include "libpmclog/support/array.h"
#include "libpmclog/wire/note.h"

#include "stamps.h"

/* A far leap, or a jump back, needs this many records after it. */
#define WITNESSES 32

/* A last sample may come this many times as late as the one before it did. */
#define STEP_FACTOR 4

/* What the waiting records say of a time that lies ahead. */
struct votes {
	size_t ahead, behind;
	size_t cpu_ahead, cpu_behind; /* by the samples of one CPU */
	bool cpu_ends_behind;
};

bool
stamps_start(struct stamp_queue *stamps, uint64_t start, uint64_t tsc_freq)
{
	free(stamps->cpu_times);
	stamps->cpu_times = array_new(STAMPS_CPUS, sizeof(uint64_t));
	stamps->second = tsc_freq != 0 ? tsc_freq : NANOSECONDS;
	stamps->start = stamps->now = stamps->newest = start;
	stamps->step = stamps->shift = stamps->old_shift = 0;
	stamps->has_sample = false;
	return (stamps->cpu_times != NULL);
}

static struct waiting *
waiting_at(struct stamp_queue *stamps, size_t index)
{
	return (&stamps->waiting[(stamps->first + index) % STAMPS_WAITING]);
}

bool
stamps_add(struct stamp_queue *stamps, const struct pmclog_record *record)
{
	if (!queue_put(&stamps->bytes, record->bytes, record->length))
		return (false);
	*waiting_at(stamps,
	    stamps->count++) = (struct waiting){ .stamp = record->time,
		.format = record->format,
		.is_sample = pmclog_is_sample(record),
		.cpu = record->cpu,
		.length = record->length };
	return (true);
}

/* How far `a` is past `b`, or 0. */
static uint64_t
lead_of(uint64_t a, uint64_t b)
{
	return (a > b ? a - b : 0);
}

static uint64_t
distance(uint64_t a, uint64_t b)
{
	return (lead_of(a, b) + lead_of(b, a));
}

static uint64_t
shifted(uint64_t stamp, uint64_t shift)
{
	return (stamp + MIN(shift, UINT64_MAX - stamp));
}

/* After a jump, other CPUs still send records of the old clock. */
static uint64_t
shift_for(const struct stamp_queue *stamps, uint64_t stamp)
{
	if (stamps->shift == 0 ||
	    distance(shifted(stamp, stamps->shift), stamps->now) <=
		distance(shifted(stamp, stamps->old_shift), stamps->now))
		return (stamps->shift);
	return (stamps->old_shift);
}

static uint64_t
time_of(const struct stamp_queue *stamps, const struct waiting *waiting)
{
	return (shifted(waiting->stamp, shift_for(stamps, waiting->stamp)));
}

/* Records from before the present are late or wrong, and have no vote. */
static struct votes
count_votes(struct stamp_queue *stamps, const struct waiting *judged,
    uint64_t time)
{
	uint64_t middle = stamps->now + (time - stamps->now) / 2;
	struct votes votes = { 0 };

	for (size_t i = 0; i < stamps->count; i++) {
		const struct waiting *voter = waiting_at(stamps, i);
		uint64_t other = time_of(stamps, voter);

		if (lead_of(stamps->now, other) > stamps->second)
			continue;
		votes.ahead += other >= middle;
		votes.behind += other < middle;
		if (!voter->is_sample || !judged->is_sample ||
		    voter->cpu != judged->cpu)
			continue;
		votes.cpu_ends_behind = lead_of(time, other) > stamps->second;
		votes.cpu_behind += votes.cpu_ends_behind;
		votes.cpu_ahead += !votes.cpu_ends_behind;
	}
	return (votes);
}

/*
 * Judges a time that is over a second ahead. A wrong one becomes the present,
 * so that its record ages with those that came with it.
 */
static void
judge_leap(struct stamp_queue *stamps, const struct waiting *judged,
    struct timed_record *timed)
{
	struct votes votes = count_votes(stamps, judged, timed->time);
	uint64_t leap = timed->time - stamps->now;
	bool is_far = leap / stamps->second > STAMPS_FAR_SECONDS;

	if (votes.cpu_ends_behind || votes.cpu_behind > votes.cpu_ahead) {
		timed->time = stamps->now;
		timed->is_trusted = false;
	} else if (votes.behind == 0 &&
	    (!stamps->has_sample || leap / STEP_FACTOR <= stamps->step)) {
		timed->is_trusted = true;
	} else {
		timed->is_trusted = votes.ahead > votes.behind &&
		    (!is_far || votes.ahead >= WITNESSES);
	}
}

/* Whether nearly all waiting records lie before the present. */
static bool
stays_behind(struct stamp_queue *stamps)
{
	size_t present = 0;

	for (size_t i = 0; i < stamps->count; i++)
		present += lead_of(stamps->now,
			       time_of(stamps, waiting_at(stamps, i))) <=
		    stamps->second;
	return (present <= stamps->count / WITNESSES);
}

/* A wrong stamp may be the first after a jump, so the next two must agree. */
static bool
leads_others(struct stamp_queue *stamps, uint64_t time)
{
	for (size_t i = 0; i < MIN(stamps->count, 2U); i++)
		if (distance(time, time_of(stamps, waiting_at(stamps, i))) >
		    (stamps->now - time) / 2)
			return (false);
	return (true);
}

/*
 * Judges a sample that is over a second behind. If the clock has gone back,
 * time goes on from the present. If it is the first, the log's start was wrong.
 */
static void
judge_lag(struct stamp_queue *stamps, const struct waiting *judged,
    struct timed_record *timed)
{
	bool has_gone_back = stamps->count >= WITNESSES &&
	    lead_of(stamps->cpu_times[judged->cpu], timed->time) >
		stamps->second;

	if ((stamps->has_sample && !has_gone_back) ||
	    !leads_others(stamps, timed->time) || !stays_behind(stamps))
		return;
	if (!stamps->has_sample) {
		stamps->now = stamps->newest = timed->time;
		return;
	}
	stamps->old_shift = timed->shift;
	timed->shift = stamps->shift = stamps->now - judged->stamp;
	timed->time = stamps->now;
}

/* A ring's note says that nothing earlier is left, so no sample may be. */
static void
limit_note(struct stamp_queue *stamps, struct timed_record *timed)
{
	uint64_t earliest = UINT64_MAX;

	for (size_t i = 0; i < stamps->count; i++)
		if (waiting_at(stamps, i)->is_sample)
			earliest = MIN(earliest,
			    time_of(stamps, waiting_at(stamps, i)));
	if (earliest != UINT64_MAX || !timed->is_trusted)
		timed->time = MIN(timed->time,
		    earliest != UINT64_MAX ? earliest : stamps->now);
}

static void
trust(struct stamp_queue *stamps, const struct waiting *judged, uint64_t time)
{
	uint64_t *cpu_time = &stamps->cpu_times[judged->cpu];

	stamps->now = MAX(stamps->now, time);
	if (!judged->is_sample ||
	    (!stamps->has_sample && time < stamps->newest))
		return;
	*cpu_time = MAX(*cpu_time, time);
	if (stamps->has_sample && time > stamps->newest)
		stamps->step = time - stamps->newest;
	stamps->newest = MAX(stamps->newest, time);
	stamps->has_sample = true;
}

void
stamps_pop(struct stamp_queue *stamps, struct timed_record *timed)
{
	const struct waiting judged = *waiting_at(stamps, 0);
	bool had_sample = stamps->has_sample;

	stamps->first++;
	stamps->count--;
	stamps->parser.state = (struct parser_state){ .format = judged.format,
		.word_size_known = true,
		.parts = 1 };
	parser_next(&stamps->parser, queue_head(&stamps->bytes), judged.length,
	    &timed->record);
	queue_drop(&stamps->bytes, judged.length);

	timed->shift = shift_for(stamps, judged.stamp);
	timed->time = shifted(judged.stamp, timed->shift);
	timed->is_trusted = true;
	if (lead_of(timed->time, stamps->now) > stamps->second)
		judge_leap(stamps, &judged, timed);
	else if (judged.is_sample &&
	    lead_of(stamps->now, timed->time) > stamps->second)
		judge_lag(stamps, &judged, timed);
	if (!judged.is_sample &&
	    note_of(&timed->record).kind == PMCLOG_NOTE_OVERWRITTEN)
		limit_note(stamps, timed);
	if (timed->is_trusted)
		trust(stamps, &judged, timed->time);
	timed->is_far_first = !had_sample && stamps->has_sample &&
	    (timed->time < stamps->start ||
		(timed->time - stamps->start) / stamps->second >
		    STAMPS_FAR_SECONDS);
}

void
stamps_release(struct stamp_queue *stamps)
{
	free(stamps->cpu_times);
	free(stamps->bytes.memory);
}
