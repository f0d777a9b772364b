/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Memory is compared with the file when a stack first goes through it, since it
 * may still be empty when it is mapped.
 */
#include <sys/uio.h>

#include <unistd.h>

#include "libimage/elf/elffile.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "moved_code.h"

#define PAGE ((uint64_t)SMALL_PAGE)

static struct region
part_of(struct region region, uint64_t start, uint64_t end)
{
	region.start = MAX(region.start, start);
	region.end = MIN(region.end, end);
	return (region);
}

bool
moved_code_expect(struct task *task, uint64_t start, uint64_t end)
{
	const struct region *old;

	for (uint64_t pc = start;
	     (old = regions_from(&task->regions, pc)) != NULL &&
	     old->start < end;
	     pc = old->end)
		if (old->binary != NULL &&
		    !regions_put(&task->replaced, part_of(*old, start, end)))
			return (false);
	return (true);
}

bool
moved_code_expect_image(struct task *task, uint64_t start, uint64_t end,
    struct binary *binary, uint64_t base)
{
	uint64_t bias = binary->layout.linkage == LINKED_FIXED ?
	    0 :
	    base - binary->layout.lowest / PAGE * PAGE;

	for (size_t i = 0; i < binary->layout.code_count; i++) {
		struct region part = part_of(region_of_segment(binary, i, bias),
		    start, end);

		if (part.start < part.end &&
		    !regions_put(&task->replaced, part))
			return (false);
	}
	return (true);
}

/*
 * No loader unmaps a program, so no JIT compiler can have been given its
 * addresses. That is not so for a library.
 */
static bool
is_program(const struct binary *binary)
{
	return (binary->layout.linkage == LINKED_FIXED ||
	    binary->layout.interpreter != NULL);
}

struct comparison {
	const struct sampled_thread *thread;
	struct region region;
	struct elf_file file;
	bool has_differed;
};

/*
 * Whether the page at `pc` has the file's code. A process may have exited, or
 * may not let us read it; then only a program is taken to have moved its code.
 */
static bool
is_copy(struct comparison *comparison, uint64_t pc)
{
	const struct region *region = &comparison->region;
	uint64_t offset = pc - region->origin, start, end;
	const struct elf_segment *code =
	    elf_layout_code_in(&region->binary->layout, offset, PAGE);
	uint8_t theirs[PAGE], ours[PAGE];
	struct iovec local = { .iov_base = theirs, .iov_len = PAGE };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec remote = { .iov_base = (void *)(uintptr_t)pc,
		.iov_len = PAGE };

	if (code == NULL)
		return (false);
	if (process_vm_readv(comparison->thread->tid, &local, 1, &remote, 1,
		0) != PAGE)
		return (is_program(region->binary) &&
		    !comparison->has_differed);
	start = MAX(offset, code->offset);
	end = MIN(offset + PAGE, code->offset + (code->end - code->start));
	if (io_read_part(comparison->file.bytes, ours, end - start, start) &&
	    memcmp(ours, theirs + (start - offset), end - start) == 0)
		return (true);
	comparison->has_differed = true;
	return (false);
}

static void
give_back(const struct sampled_thread *thread, struct region region)
{
	struct tasks *tasks = thread->tasks;

	if (region.start >= region.end)
		return;
	binaries_note(&tasks->binaries, tasks->writer, thread->time,
	    region.binary);
	region_note(&region, tasks->writer, thread->time, thread->task->pid);
	log_writer_has_memory(tasks->writer,
	    regions_put(&thread->task->regions, region));
}

/* Gives its file back to each range of equal pages in `region`. */
static void
compare(const struct sampled_thread *thread, struct region region)
{
	struct comparison comparison = { .thread = thread, .region = region };
	uint64_t equal_from = region.start;

	if (!binary_open(region.binary, thread->task->pid, region.start,
		region.end, &comparison.file))
		return;
	for (uint64_t pc = region.start; pc < region.end; pc += PAGE) {
		if (is_copy(&comparison, pc))
			continue;
		give_back(thread, part_of(region, equal_from, pc));
		equal_from = pc + PAGE;
	}
	give_back(thread, part_of(region, equal_from, region.end));
	elf_file_close(&comparison.file);
}

const struct region *
sampled_region(const struct sampled_thread *thread, uint64_t pc)
{
	struct task *task = thread->task;
	const struct region *region = regions_find(&task->regions, pc);
	const struct region *former;
	struct region both;

	if (!region_is_anonymous(region) ||
	    (former = regions_find(&task->replaced, pc)) == NULL)
		return (region);
	both = part_of(*former, region->start, region->end);
	compare(thread, both);
	log_writer_has_memory(thread->tasks->writer,
	    regions_clear(&task->replaced, both.start, both.end));
	return (regions_find(&task->regions, pc));
}
