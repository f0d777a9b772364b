/* SPDX-License-Identifier: BSD-2-Clause */
/* The state of a recording through perf_event_open(2), and its steps. */
#pragma once

#include "tools/record/stats.h"

#include "kernel_symbols.h"
#include "perf_fds.h"
#include "perf_queue.h"
#include "unwind.h"

struct sampler {
	struct recording *recording;
	struct log_writer *writer;
	struct perf_events events;
	struct buffers buffers;
	struct perf_queue queue;
	struct perf_fds perf_fds;
	struct targets targets;
	struct tasks tasks;
	struct unwind_tables tables;
	struct kallsyms kallsyms;
	bool has_kernel_frames;
	bool has_gap;	/* in the sideband; adopt the processes again */
	uint64_t start; /* before any event was opened */
	uint64_t ready; /* earlier samples may lack their mappings */
	uint64_t *lost; /* by CPU, as logged */
	uint64_t throttlings, gaps;
	struct record_stats stats;
};

/* These log one of the kernel's records. */
void log_sideband(struct sampler *sampler, const struct perf_record *record);
void log_sample_record(struct sampler *sampler,
    const struct perf_record *record);

/* Logs the losses that the kernel has had no occasion to report. */
void log_last_losses(struct sampler *sampler, uint64_t time);
