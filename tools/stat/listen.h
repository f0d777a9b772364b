/* SPDX-License-Identifier: BSD-2-Clause */
/* A log that comes over the network, from pmcstat -O host:port. */
#pragma once

#include <stdbool.h>

/* Whether a word is host:port, and no file's name. */
bool is_address(const char *word);

/*
 * Listens at `address` until a permitted sender starts a log, and makes that
 * connection standard input. `senders` is the value of --sender, or NULL.
 * Returns a sysexits(3) status.
 */
int listen_at(const char *address, const char *senders);
