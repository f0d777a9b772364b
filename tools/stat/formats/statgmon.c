/* SPDX-License-Identifier: BSD-2-Clause */
/* pmcstat -g: a histogram and arcs, as 4.4BSD's gmon.out has them. */
#include <elf.h>

#include "libpmclog/support/array.h"

#include "gmons.h"
#include "statstyle.h"

#define VERSION 0x00051879
#define HEADER_FIELDS 6

/* gprof counts addresses in these many bytes. */
#define UNIT 2

static uint64_t
usual_bucket_size(const struct pmcimage_code *code)
{
	if (code->machine == EM_AARCH64 || code->machine == EM_RISCV)
		return (32);
	return (code->machine == EM_ARM ? 16 : 4);
}

/*
 * 1 if a function starts inside the bucket of a vaddr, or 0; -1 if out of
 * memory.
 */
static int
is_shared(const struct gmon *gmon, struct pmcimage *image, uint64_t vaddr)
{
	uint64_t start = vaddr - (vaddr - gmon->code.start) % gmon->bucket_size;
	struct pmcimage_symbol symbol;

	for (uint64_t i = UNIT; i < gmon->bucket_size; i++) {
		int found = pmcimage_symbol_at(image, start + i, &symbol);

		if (found < 0 || (found > 0 && symbol.start == start + i))
			return (found);
	}
	return (0);
}

/* gprof would divide a shared bucket's samples by size, so those are halved. */
bool
gmon_lay_out(struct gmon *gmon, struct pmcimage *image)
{
	struct marks leaves = gmon->marks[MARK_LEAF];
	struct pmcimage_code *code = &gmon->code;
	int shared = 0;

	if (leaves.all[0].from < code->start)
		code->start = leaves.all[0].from;
	if (leaves.all[leaves.count - 1].from >= code->end)
		code->end = leaves.all[leaves.count - 1].from + 1;
	if (code->is_relocatable && !gmon_confuses_gprof(gmon))
		gmon->origin = code->start;
	code->start -= (code->start - gmon->origin) % UNIT;
	gmon->bucket_size = usual_bucket_size(code);
	for (size_t i = 0; shared >= 0 && i < leaves.count; i++)
		while (gmon->bucket_size > UNIT &&
		    (shared = is_shared(gmon, image, leaves.all[i].from)) > 0)
			gmon->bucket_size /= 2;
	code->end += (code->start - code->end) % gmon->bucket_size;
	return (shared >= 0);
}

/* Takes the leaves of the next bucket that has any. Returns their samples. */
static uint64_t
take_bucket(const struct gmon *gmon, struct marks *leaves, uint64_t *bucket)
{
	uint64_t count = 0;

	*bucket = (leaves->all->from - gmon->code.start) / gmon->bucket_size;
	for (; leaves->count > 0 &&
	     (leaves->all->from - gmon->code.start) / gmon->bucket_size ==
		 *bucket;
	     leaves->count--)
		count += leaves->all++->count;
	return (count);
}

static uint64_t
most_in(unsigned size)
{
	return (size < sizeof(uint64_t) ? ((uint64_t)1 << 8 * size) - 1 :
					  UINT64_MAX);
}

bool
gmon_overflows(const struct gmon *gmon)
{
	uint64_t bucket;

	for (struct marks leaves = gmon->marks[MARK_LEAF]; leaves.count > 0;)
		if (take_bucket(gmon, &leaves, &bucket) >
		    most_in(gmon->counter_size))
			return (true);
	return (false);
}

/* In the image's byte order. What is too large becomes the largest. */
static void
put_number(struct outbuf *out, const struct gmon *gmon, unsigned size,
    uint64_t value)
{
	char bytes[sizeof(value)] = "";

	if (value > most_in(size))
		value = most_in(size);
	for (unsigned i = 0; i < size; i++, value >>= 8)
		bytes[gmon->code.big_endian ? size - 1 - i : i] = (char)value;
	outbuf_put(out, bytes, size);
}

static void
put_address(struct outbuf *out, const struct gmon *gmon, uint64_t vaddr)
{
	put_number(out, gmon, gmon->code.word_size, vaddr - gmon->origin);
}

static void
put_header(struct outbuf *out, const struct gmon *gmon)
{
	unsigned word = gmon->code.word_size;
	const uint32_t fields[HEADER_FIELDS] = { sizeof(fields) +
		    (size_t)2 * word + gmon_buckets(gmon) * gmon->counter_size,
		VERSION, 0, gmon->counter_size == sizeof(uint64_t) ? 64 : 0 };

	put_address(out, gmon, gmon->code.start);
	put_address(out, gmon, gmon->code.end);
	for (size_t i = 0; i < HEADER_FIELDS; i++)
		put_number(out, gmon, sizeof(*fields), fields[i]);
}

static void
put_empty_buckets(struct outbuf *out, const struct gmon *gmon, uint64_t count)
{
	static const char zeros[4096];

	for (uint64_t left = count * gmon->counter_size, size; left > 0;
	     left -= size) {
		size = MIN(left, sizeof(zeros));
		outbuf_put(out, zeros, size);
	}
}

static void
put_histogram(struct outbuf *out, const struct gmon *gmon)
{
	uint64_t next = 0, bucket;

	for (struct marks leaves = gmon->marks[MARK_LEAF]; leaves.count > 0;
	     next = bucket + 1) {
		uint64_t count = take_bucket(gmon, &leaves, &bucket);

		put_empty_buckets(out, gmon, bucket - next);
		put_number(out, gmon, gmon->counter_size, count);
	}
	put_empty_buckets(out, gmon, gmon_buckets(gmon) - next);
}

void
stat_gmon_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	const struct gmon *gmon = stat->gmon;
	struct marks arcs = gmon->marks[MARK_ARC];

	(void)profile;
	put_header(out, gmon);
	put_histogram(out, gmon);
	for (size_t i = 0; i < arcs.count; i++) {
		put_address(out, gmon, arcs.all[i].from);
		put_address(out, gmon, arcs.all[i].to);
		put_number(out, gmon, gmon->code.word_size, arcs.all[i].count);
	}
}
