/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Code that a program has copied from its file onto anonymous memory at the
 * same address, as for huge pages. The kernel reports that as it reports JIT
 * code, so it is the bytes that tell them apart.
 */
#pragma once

#include "tools/record/tasks.h"

/*
 * Remembers which files `task` has from `start` to `end`, before anonymous
 * memory replaces them. Fails if out of memory.
 */
bool moved_code_expect(struct task *task, uint64_t start, uint64_t end);

/*
 * The same for a process that was running: it has anonymous memory from `start`
 * to `end`, and `binary` would have its first page at `base`.
 */
bool moved_code_expect_image(struct task *task, uint64_t start, uint64_t end,
    struct binary *binary, uint64_t base);

/* A thread at the time of a sample. */
struct sampled_thread {
	struct tasks *tasks;
	struct task *task;
	int32_t tid;
	uint64_t time;
};

/*
 * The region that holds `pc`, or NULL. If that is moved code, it first gets its
 * file back, in the log too. The result lasts until the next call.
 */
const struct region *sampled_region(const struct sampled_thread *thread,
    uint64_t pc);
