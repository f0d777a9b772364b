/* SPDX-License-Identifier: BSD-2-Clause */
/* uthash, set up so that running out of memory does not end the program. */
#pragma once

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* Whether the last HASH_ADD of this item worked. */
#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

/* Empties a table, and calls release on each of its items. */
#define HASH_RELEASE(head, release)                     \
	do {                                            \
		__typeof__(head) item_ = (head), next_; \
		HASH_CLEAR(hh, head);                   \
		for (; item_ != NULL; item_ = next_) {  \
			next_ = item_->hh.next;         \
			release(item_);                 \
		}                                       \
	} while (0)
