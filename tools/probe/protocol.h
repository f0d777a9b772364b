/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The protocol between a probe and a recorder; see docs/probe.md. The layouts
 * are the same for either word size. A server may outlive the recorder that it
 * was installed with, so any change needs a new version.
 */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>

#define PROBE_VERSION 2
#define PROBE_FILE "libpmcprobe.so"

/*
 * It is ignored by default, so one that is pending during an exec kills nobody.
 */
#define PROBE_SIGNAL SIGURG

/*
 * Caught but never sent. It reveals the probe where the memory map is not
 * readable.
 */
#define PROBE_MARKER (SIGRTMAX - 3)

/*
 * The signal's value is a verb, above the token that names a recorder's socket.
 */
#define PROBE_START 0x51000000
#define PROBE_STOP 0x52000000
#define PROBE_TOKEN_MASK 0xffffff

/* For a launched command: the members of struct probe_terms, in hex. */
#define PROBE_VARIABLE "PMCPROBE_RECORDER"

struct probe_terms {
	uint64_t secret; /* proves descent from the recorded command */
	uint32_t token;
	uint32_t rate; /* bytes; 0 until the recorder has posted it */
	uint32_t depth;
};

enum probe_origin {
	PROBE_ASKED,
	PROBE_FORKED,
	PROBE_EXECUTED
};

#define PROBE_NAME_SIZE 20

/*
 * The one message on the socket. Its first member is the same in any version.
 */
struct probe_hello {
	uint32_t version;
	int32_t error; /* if it is 0, the descriptors come with it */
	uint64_t time, secret;
	uint32_t origin;
	int32_t parent;
	char name[PROBE_NAME_SIZE];
	uint32_t zero;
};

enum probe_descriptor {
	PROBE_SHM,
	PROBE_MAP, /* missing if the process has no /proc */
	PROBE_DESCRIPTORS
};

enum probe_flaw {
	PROBE_OWN_ALLOCATOR = 1, /* called directly, not through the GOT */
	PROBE_UNPATCHED = 2	 /* some GOT slots could not be patched */
};

/*
 * A sampled block has a live slot until it is freed: a bucket, and a way in it.
 */
#define PROBE_BUCKET_BITS 16
#define PROBE_BUCKETS (1 << PROBE_BUCKET_BITS)
#define PROBE_WAYS 8
#define PROBE_NO_SLOT UINT32_MAX

#define PROBE_RING_WORDS (1 << 21)

/* Memory that one process shares with the recorder. */
struct probe_shm {
	/* Written by the recorder, the rate last. */
	_Atomic uint64_t secret;
	_Atomic uint64_t tail; /* words read, which it has zeroed */
	_Atomic uint32_t rate, depth, is_dismissed;

	/* Written by the probe. */
	_Atomic uint32_t flaws, has_left;
	_Atomic uint32_t lost_frees;	 /* whose messages did not fit */
	_Atomic uint64_t head;		 /* words reserved */
	_Atomic uint64_t taken, dropped; /* samples; taken includes dropped */
	_Atomic uint8_t live[PROBE_BUCKETS]; /* a bit for each way */
	_Atomic uint64_t ring[PROBE_RING_WORDS];
};

enum probe_kind {
	PROBE_BLOCK = 1,
	PROBE_FREE,
	PROBE_CODE
};

/* A message's first word is stored last, and is not zero. */
struct probe_header {
	uint32_t kind, words;
	uint64_t time;
};

#define PROBE_DEPTH_MAX 512

/* An allocation. It ends after its last address. */
struct probe_block {
	struct probe_header header;
	uint64_t samples; /* that it stands for */
	uint32_t slot, cpu;
	int32_t tid;
	char thread[PROBE_NAME_SIZE];
	uint32_t lost_frees, zero;     /* so far */
	uint64_t pcs[PROBE_DEPTH_MAX]; /* return addresses */
};

/* The block in a live slot has been freed. It has no time. */
struct probe_free {
	struct probe_header header;
	uint32_t slot, zero;
};

#define PROBE_ID_MAX 32
#define PROBE_PATH_SIZE 1024

/*
 * Executable pages, reported before a block's stack goes through them. The
 * first are the program's. The message ends after the path's NUL; with no file
 * the path is empty.
 */
struct probe_code {
	struct probe_header header;
	uint64_t start, end, offset;
	uint32_t id_size;
	uint32_t is_resident; /* 1 if it is known never to be unloaded */
	uint8_t id[PROBE_ID_MAX];
	char path[PROBE_PATH_SIZE];
};
