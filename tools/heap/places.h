/* SPDX-License-Identifier: BSD-2-Clause */
/* Logs the code that a probe reports, under the right path. */
#pragma once

#include "tools/probe/protocol.h"
#include "tools/record/tasks.h"

/* map is the process's memory map, or -1. */
void place_code(struct tasks *tasks, struct task *task, int map,
    const struct probe_code *code);
