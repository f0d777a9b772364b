/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libpmclog reads and writes the logs of FreeBSD's hwpmc(4): ABI 3, 9 and 10,
 * of either word size and byte order, on any host.
 *
 * pmclog_file_open() makes one pass over a log. After that the file is
 * read-only, and any number of readers can go through it, or through one block
 * of it, each on its own thread. A writer makes logs. The four functions of
 * pmclog(3), at the end, read a stream as it arrives.
 *
 * No function prints or exits. One that fails returns NULL or -1 and sets
 * errno. If it takes an `error`, it fills that too, unless that is NULL.
 * Threads may share a file, but no other handle.
 *
 * A structure that the library returns by pointer may gain members at the end.
 * So may one that starts with a `size`, which the caller sets to its sizeof.
 *
 * For other languages, each inline function and each macro with arguments is
 * also a function of the library. Each number that has a name here is also a
 * const int64_t of that name, and each string a const char array.
 */
#ifndef PMCKIT_PMCLOG_H
#define PMCKIT_PMCLOG_H

#include <sys/types.h>
#ifdef __FreeBSD__
#include <sys/param.h>
#include <sys/pmclog.h>
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The release of this header and of pmcimage.h: 1.2.3 would be 10203. */
#define PMCLOG_LIBRARY_VERSION 200

/* The PMCLOG_LIBRARY_VERSION of the library that is running. */
int pmclog_library_version(void);

/* The library redefines this once, to export the inline functions. */
#ifndef PMCKIT_INLINE
#define PMCKIT_INLINE static inline
#endif

/* Records */

/*
 * FreeBSD's enum lacks these two, so compilers there warn about them in a
 * switch.
 */
#ifdef __FreeBSD__
#define PMCLOG_TYPE_UNKNOWN ((enum pmclog_type)0)
#define PMCLOG_TYPE_PCSAMPLE ((enum pmclog_type)4)
#else
enum pmclog_type {
	PMCLOG_TYPE_UNKNOWN = 0,
	PMCLOG_TYPE_CLOSELOG = 1,
	PMCLOG_TYPE_DROPNOTIFY = 2,
	PMCLOG_TYPE_INITIALIZE = 3,
	PMCLOG_TYPE_PCSAMPLE = 4, /* ABI 3 only */
	PMCLOG_TYPE_PMCALLOCATE = 5,
	PMCLOG_TYPE_PMCATTACH = 6,
	PMCLOG_TYPE_PMCDETACH = 7,
	PMCLOG_TYPE_PROCCSW = 8,
	PMCLOG_TYPE_PROCEXEC = 9,
	PMCLOG_TYPE_PROCEXIT = 10,
	PMCLOG_TYPE_PROCFORK = 11,
	PMCLOG_TYPE_SYSEXIT = 12,
	PMCLOG_TYPE_USERDATA = 13,
	PMCLOG_TYPE_MAP_IN = 14,
	PMCLOG_TYPE_MAP_OUT = 15,
	PMCLOG_TYPE_CALLCHAIN = 16,
	PMCLOG_TYPE_PMCALLOCATEDYN = 17,
	PMCLOG_TYPE_THR_CREATE = 18,
	PMCLOG_TYPE_THR_EXIT = 19,
	PMCLOG_TYPE_PROC_CREATE = 20
};
#endif

#define PMCLOG_KERNEL_PID (-1)
#define PMCLOG_DEPTH_MAX 512
#define PMCLOG_PAYLOADS_MAX 4
#define PMCLOG_NAME_MAX 64
#define PMCLOG_RECORD_MAX 65532 /* bytes */

/* Flags of a sample. */
#define PMCLOG_SAMPLE_USER 0x1
#define PMCLOG_SAMPLE_MULTIPART 0x2

/* It ends a chain of pmclog-record whose outer callers could not be read. */
#define PMCLOG_PC_CUT 1

/* Flags of a counter. */
#define PMCLOG_COUNTER_CALLCHAINS 0x80
#define PMCLOG_COUNTER_USER_FRAMES 0x100 /* follow the kernel's in a chain */

/*
 * A note is a USERDATA with this data, and key=value text of at most this
 * length.
 */
#define PMCLOG_NOTE 0x45544f4e
#define PMCLOG_NOTE_MAX 1024

/* An address in a reader's buffer, where it is aligned to only four bytes. */
typedef uint64_t pmclog_word __attribute__((aligned(4), may_alias));

struct pmclog_format {
	uint8_t abi;	   /* 3, 9 or 10 */
	uint8_t word_size; /* of the kernel's pointers: 4 or 8 */
	bool big_endian;
};

/* What a multipart sample holds besides its chain. */
struct pmclog_payload {
	uint8_t type;
	uint8_t count;
	const pmclog_word *words;
};

/*
 * A record of any type. A member that its type or its ABI lacks is zero, or for
 * `text` empty. The comments name the types that have each member.
 */
struct pmclog_record {
	enum pmclog_type type;
	uint64_t time; /* in ticks; in ABI 3, nanoseconds since 1970 */

	int32_t pid; /* in PROCFORK, the parent */
	int32_t tid;
	int32_t child; /* PROCFORK */
	uint32_t pmcid;
	uint32_t flags;
	uint32_t cpu;	  /* samples, DROPNOTIFY */
	const char *text; /* a path, a name, a note or a cpuid; any bytes */

	const pmclog_word *pcs; /* samples: the chain, leaf first */
	uint32_t depth;
	uint32_t payload_count;
	const struct pmclog_payload *payloads;

	uint64_t start;	     /* MAP_IN, MAP_OUT */
	uint64_t end;	     /* MAP_OUT */
	uint64_t baseaddr;   /* PROCEXEC of ABI 10: the address of rtld */
	uint64_t dynaddr;    /* PROCEXEC of ABI 10: the program's bias */
	uint64_t entryaddr;  /* PROCEXEC of ABI 9 and 3 */
	uint64_t value;	     /* PROCCSW, PROCEXIT */
	uint64_t rate;	     /* PMCALLOCATE, PMCALLOCATEDYN */
	uint32_t event;	     /* the same */
	uint32_t data;	     /* USERDATA */
	uint32_t dropped;    /* DROPNOTIFY, where the log has the number */
	uint32_t page_shift; /* MAP_IN: padding in most logs, so check it */

	uint32_t version; /* INITIALIZE, as are the next four */
	uint32_t cputype;
	uint64_t tsc_freq; /* ticks in a second; 0 if unknown */
	int64_t sec;
	uint32_t nsec;

	/* Set by a reader. A writer ignores these and any later members. */
	struct pmclog_format format;
	uint8_t wire_type; /* the type's number in the log */
	uint32_t part;
	uint32_t length;
	uint64_t offset; /* in the log, after decompression */
	const void *bytes;
	/* Samples and allocations have one; PROCCSW and PROCEXIT may. */
	const struct pmclog_counter *counter;
};

PMCKIT_INLINE bool
pmclog_is_sample(const struct pmclog_record *record)
{
	return (record->type == PMCLOG_TYPE_CALLCHAIN ||
	    record->type == PMCLOG_TYPE_PCSAMPLE);
}

/* FreeBSD's name for `cputype`, in static storage; or NULL if it is unknown. */
const char *pmclog_cpu_name(uint32_t cputype);

enum pmclog_family {
	PMCLOG_FAMILY_UNKNOWN,
	PMCLOG_FAMILY_X86,
	PMCLOG_FAMILY_POWERPC,
	PMCLOG_FAMILY_ARMV7,
	PMCLOG_FAMILY_ARMV8
};

/* The architecture of `cputype`. */
enum pmclog_family pmclog_cpu_family(uint32_t cputype);

/* Notes */

/* Each with the members that it fills. pmckit-formats(5) has their meanings. */
enum pmclog_note_kind {
	PMCLOG_NOTE_NONE,      /* the record is not a note */
	PMCLOG_NOTE_UNKNOWN,   /* or malformed; word: the key; text: the rest */
	PMCLOG_NOTE_SYSTEM,    /* word: a name; architecture; text: a release */
	PMCLOG_NOTE_MAX_DEPTH, /* count */
	PMCLOG_NOTE_BUILD_ID,  /* word: the id, perhaps empty; text: a path */
	PMCLOG_NOTE_MAPPING,   /* pid, start, end, offset; text: a path */
	PMCLOG_NOTE_SYMBOL,    /* start, end; word: an image; text: the name */
	PMCLOG_NOTE_JIT_FILE,  /* pid; count: a size; crc; text: a path */
	PMCLOG_NOTE_JIT_OWNER, /* pid; count: a uid */
	PMCLOG_NOTE_OVERWRITTEN, /* count */
	PMCLOG_NOTE_UNIT,	 /* word: the unit; text: an event's name */
	PMCLOG_NOTE_HWPMC,	 /* architecture; text: FreeBSD's release */
	PMCLOG_NOTE_FILE, /* count: a size; inode, changed, crc; text: a path */
	PMCLOG_NOTE_EVENT,     /* pmcid; text: the name of its event */
	PMCLOG_NOTE_FREQUENCY, /* count: in hertz; text: an event's name */
	PMCLOG_NOTE_RTLD,      /* pid, bias; text: a path */
	PMCLOG_NOTE_ROOT,      /* pid; text: a path */
	PMCLOG_NOTE_JAIL /* pid; text: a name, 0 for none, or empty if unknown
			  */
};

/* A member that its kind lacks is zero or empty. */
struct pmclog_note {
	size_t size;
	enum pmclog_note_kind kind;
	int32_t pid;
	uint64_t start, end, offset, count, crc, inode, changed, pmcid, bias;
	const char *text; /* points into the record */
	char word[PMCLOG_NAME_MAX + 1], architecture[PMCLOG_NAME_MAX + 1];
};

/*
 * Fills `note`, whose size must be set, from `record`. Returns 1, or 0 if the
 * record is not a note, or -1 with errno EINVAL if the size is not valid.
 */
int pmclog_note_parse(const struct pmclog_record *record,
    struct pmclog_note *note);

/* Errors */

enum pmclog_fault {
	PMCLOG_FAULT_NONE,
	PMCLOG_FAULT_MEMORY,
	PMCLOG_FAULT_OPEN,  /* errnum says why, here and in the next two */
	PMCLOG_FAULT_READ,  /* at offset */
	PMCLOG_FAULT_SPOOL, /* the temporary copy could not be written */
	PMCLOG_FAULT_SPOOL_LIMIT, /* that copy would exceed value bytes */
	PMCLOG_FAULT_EMPTY,
	PMCLOG_FAULT_NOT_A_LOG, /* detail says what it is, if that is known */
	PMCLOG_FAULT_VERSION,	/* value; in a later part, only a flaw */
	PMCLOG_FAULT_CHANGED,	/* the file, since the first pass */
	PMCLOG_FAULT_EXPANSION, /* past offset bytes, it expands value-fold */
	PMCLOG_FAULT_LIMIT,	/* it has more than `value` `detail` */

	/* Flaws of a log that can still be read. */
	PMCLOG_FAULT_CUT_SHORT, /* the record at offset has no end */
	PMCLOG_FAULT_DAMAGE,	/* value bytes at offset; detail may say why */
	PMCLOG_FAULT_COMPRESSION,   /* the stream breaks after offset bytes */
	PMCLOG_FAULT_UNKNOWN_TYPE,  /* the first record of wire type value */
	PMCLOG_FAULT_UNKNOWN_MINOR, /* value is the first such version */
	PMCLOG_FAULT_MEMBER,	    /* an archive is not as it was packed */

	/* Errors of an archive. */
	PMCLOG_FAULT_ARCHIVE,	      /* detail says what is wrong */
	PMCLOG_FAULT_ARCHIVE_VERSION, /* value */

	PMCLOG_FAULT_OPTIONS, /* detail says why they cannot be used */
	PMCLOG_FAULT_AGAIN    /* a non-blocking stream has nothing ready yet */
};

struct pmclog_error {
	enum pmclog_fault fault;
	int errnum;
	uint64_t offset;
	uint64_t value;
	const char *detail; /* in static storage, or NULL */
};

/* For languages that allocate an error without knowing its members. */
#define PMCLOG_ERROR_SIZE sizeof(struct pmclog_error)

/*
 * Describes `error` in `buffer`, truncated to `size` bytes. Returns `buffer`.
 */
char *pmclog_error_text(const struct pmclog_error *error, char *buffer,
    size_t size);

/* Files */

/* A file holds one log, or several joined with cat. Each is a part. */
struct pmclog_part {
	struct pmclog_format format;
	uint32_t version;
	uint32_t cputype;
	uint64_t tsc_freq;
	int64_t sec;
	uint32_t nsec;
	char cpuid[PMCLOG_NAME_MAX + 1];
	/*
	 * Records happened in order of time, and of offset where times are
	 * equal. If this is set, they happened in order of offset alone.
	 */
	bool in_file_order;
	/* The time of `sec` and `nsec`. A ring's old records come before it. */
	uint64_t start_time;
	uint64_t end_time;	  /* of its latest record */
	const char *architecture; /* as amd64 or powerpc64le; NULL if unknown */
	uint64_t dropped; /* samples, as far as DROPNOTIFY counts them */
	uint64_t uncounted_drops; /* such records with no number */

	/*
	 * The header that `pmc record` writes, or NULL; and its fields, or
	 * empty.
	 */
	const void *header;
	size_t header_size;
	char cpu_model[PMCLOG_NAME_MAX + 1];
	char release[PMCLOG_NAME_MAX + 1];
	char kernel_build_id[PMCLOG_NAME_MAX + 1];

	/* From the log's notes, which may also set `release`. */
	char system[PMCLOG_NAME_MAX + 1]; /* e.g. Linux; empty for hwpmc */
	uint32_t max_depth;		  /* of a chain; 0 if unknown */
	uint64_t overwritten;		  /* samples that a ring overwrote */

	/*
	 * It has a CLOSELOG, or came from a ring. If not, its end may be lost.
	 */
	bool is_closed;

	/*
	 * pmclog-record wrote it from hwpmc. Its paths are the host's, and its
	 * notes list the files, the jails and the drops.
	 */
	bool is_annotated;
};

/*
 * The seconds from the start of `part` to the stamp `time`: 0 for an earlier
 * one, or NaN if the part has no clock rate. If the part is in_file_order, that
 * can be wrong by 0.8 s, and go back; a pmcimage_sample has a better time.
 */
double pmclog_seconds(const struct pmclog_part *part, uint64_t time);

/* When a record happened, within its part. */
struct pmclog_moment {
	uint64_t time, offset;
};

PMCKIT_INLINE struct pmclog_moment
pmclog_moment_of(const struct pmclog_record *record)
{
	/* C++ has designators only since 2020. */
	struct pmclog_moment moment = { record->time, record->offset };

	return (moment);
}

/* Less than 0 if `a` is earlier than `b`. `in_file_order` is their part's. */
PMCKIT_INLINE int
pmclog_moment_compare(struct pmclog_moment a, struct pmclog_moment b,
    bool in_file_order)
{
	if (in_file_order || a.time == b.time)
		return ((a.offset > b.offset) - (a.offset < b.offset));
	return (a.time < b.time ? -1 : 1);
}

/* What counters count. Those of one class, number and name share an event. */
struct pmclog_event {
	size_t index;
	const char *name; /* unique in the file; the number if it has none */
	bool named;
	bool allocated; /* false if the log has only its samples */
	uint32_t number;
	uint64_t samples;
	const char *unit; /* of its counters' rates; empty for plain events */
	/* If `number` is an index into a table of libpmc, that table's CPU. */
	const char *cpuid;
	/* The name is a guess: what that index means in most releases. */
	bool is_assumed;
	/* For a clock, its events per second on one CPU; otherwise 0. */
	uint64_t frequency;
};

#define PMCLOG_UNIT_BYTES "bytes"

enum pmclog_mode {
	PMCLOG_MODE_SYSTEM_SAMPLING,
	PMCLOG_MODE_SYSTEM_COUNTING,
	PMCLOG_MODE_PROCESS_SAMPLING,
	PMCLOG_MODE_PROCESS_COUNTING
};

struct pmclog_counter {
	const struct pmclog_event *event;
	uint32_t pmcid;
	uint32_t flags;
	uint64_t rate; /* events per sample; 0 if unknown */
	enum pmclog_mode mode;
	uint32_t cpu; /* of a system-wide counter */
	size_t index; /* in its file */
};

struct pmclog_file;

/*
 * Opens the log at `path`, or the one in an archive of pmclog-archive(1). A
 * pipe or a compressed log is first copied to an unlinked file in $TMPDIR.
 * Records appended later are not seen.
 */
struct pmclog_file *pmclog_file_open(const char *path,
    struct pmclog_error *error);

/* As pmclog_file_open(), from `fd`, which the caller may close at once. */
struct pmclog_file *pmclog_file_fdopen(int fd, struct pmclog_error *error);

/*
 * As pmclog_file_open(), from the `size` `bytes` of an uncompressed log. They
 * are not copied, so they must stay unchanged until the file is closed.
 */
struct pmclog_file *pmclog_file_memopen(const void *bytes, size_t size,
    struct pmclog_error *error);

/* Free the readers of `file` first. `file` may be NULL. */
void pmclog_file_close(struct pmclog_file *file);

enum pmclog_phase {
	PMCLOG_PHASE_COPY,
	PMCLOG_PHASE_SCAN
};

/* Progress: `tell` gets the bytes `done`, and the `whole`, or 0 if unknown. */
struct pmclog_watcher {
	void (*tell)(void *context, enum pmclog_phase, uint64_t done,
	    uint64_t whole);
	void *context;
};

/*
 * As pmclog_file_fdopen(), on up to `threads` threads, or one per CPU if that
 * is 0. They end before it returns, and the result is the same for any number.
 * `watcher.tell` is called on the calling thread, unless it is NULL.
 */
struct pmclog_file *pmclog_file_fdopen_with(int fd, unsigned threads,
    struct pmclog_watcher watcher, struct pmclog_error *error);

/*
 * Gives `name` to the events that have `number`. Returns how many do, or -1
 * with errno EINVAL or ENOMEM. Call this and the next two before any reader
 * starts.
 */
int pmclog_file_name_event(struct pmclog_file *file, uint32_t number,
    const char *name);

/*
 * Gives the clock rate `tsc_freq` to the parts that have none. Returns how
 * many.
 */
size_t pmclog_file_supply_tsc_freq(struct pmclog_file *file, uint64_t tsc_freq);

/*
 * Writes the `name` of event `index` of `cpuid` and returns 1; or returns 0 if
 * it is unknown, or -1 with errno set.
 */
typedef int (*pmclog_event_finder)(void *context, const char *cpuid,
    uint32_t index, char name[PMCLOG_NAME_MAX + 1]);

/*
 * Calls `find`, with `context`, for each event that is an index and was not
 * named by the log, its archive or pmclog_file_name_event(). Returns 0, or -1
 * with errno set.
 */
int pmclog_file_find_event_names(struct pmclog_file *file,
    pmclog_event_finder find, void *context);

/*
 * These return item `index`, which belongs to `file`; or NULL past the last
 * one.
 */
const struct pmclog_part *pmclog_file_part(const struct pmclog_file *file,
    size_t index);
const struct pmclog_event *pmclog_file_event(const struct pmclog_file *file,
    size_t index);
const struct pmclog_error *pmclog_file_flaw(const struct pmclog_file *file,
    size_t index);

/*
 * Counters are in order of allocation, followed by those that have only
 * samples.
 */
const struct pmclog_counter *pmclog_file_counter(const struct pmclog_file *file,
    size_t index);

/* The numbers of parts, events and counters. */
size_t pmclog_file_parts(const struct pmclog_file *file);
size_t pmclog_file_events(const struct pmclog_file *file);
size_t pmclog_file_counters(const struct pmclog_file *file);

/* The user who owns the file or pipe that was opened. */
uid_t pmclog_file_owner(const struct pmclog_file *file);

/*
 * The number of blocks. A block is a run of whole records, for one thread to
 * read.
 */
size_t pmclog_file_blocks(const struct pmclog_file *file);

/* Archives */

/*
 * A range of bytes to read with pread(2). The descriptor belongs to the file.
 */
struct pmclog_bytes {
	int fd;
	uint64_t offset, size;
};

/* The log itself, decompressed. For a log in memory, `fd` is -1. */
struct pmclog_bytes pmclog_file_bytes(const struct pmclog_file *file);

/*
 * The name that the log had when it was packed; or NULL if `file` is not an
 * archive.
 */
const char *pmclog_file_packed_name(const struct pmclog_file *file);

/*
 * The fields of `line` of an archive's manifest, ending with NULL; or NULL if
 * there is no such line.
 */
const char *const *pmclog_file_manifest(const struct pmclog_file *file,
    size_t line);

/*
 * The bytes of the archive's member `name`, or NULL if it is missing or
 * damaged.
 */
const struct pmclog_bytes *pmclog_file_member(const struct pmclog_file *file,
    const char *name);

/* Readers */

struct pmclog_reader;

/* A reader of all records of `file` in file order, or NULL if out of memory. */
struct pmclog_reader *pmclog_reader_new(const struct pmclog_file *file);
void pmclog_reader_free(struct pmclog_reader *reader);

/* Restarts `reader` on one `block`. */
void pmclog_reader_block(struct pmclog_reader *reader, size_t block);

/*
 * Restarts `reader` on the history: the notes, and the records about processes,
 * threads and mappings; part by part, in the order in which they happened.
 */
void pmclog_reader_history(struct pmclog_reader *reader);

/* Restarts `reader` on all records, in that order. */
void pmclog_reader_sort(struct pmclog_reader *reader);

/*
 * Returns the next record, or NULL at the end and after an error. The record is
 * valid until the next call, and its counter until the file is closed.
 */
const struct pmclog_record *pmclog_reader_next(struct pmclog_reader *reader);

/* Why pmclog_reader_next() returned NULL; or NULL if it reached the end. */
const struct pmclog_error *
pmclog_reader_error(const struct pmclog_reader *reader);

/* Writers */

/*
 * Encodes `record` into `buffer`. Returns its length, or 0 if it exceeds `size`
 * or `format` cannot hold it. An INITIALIZE with no version gets the format's.
 */
size_t pmclog_encode(struct pmclog_format format,
    const struct pmclog_record *record, void *buffer, size_t size);

struct pmclog_writer;

/*
 * Returns a writer that buffers records for `fd`, which it never closes. On
 * failure, the writer's functions return NULL or -1 and set errno: to EINVAL
 * for a format or a record that cannot be written. Every later call repeats an
 * I/O error.
 */
struct pmclog_writer *pmclog_writer_new(int fd, struct pmclog_format format);

/* Appends `record`. The first must be an INITIALIZE. */
int pmclog_writer_put(struct pmclog_writer *writer,
    const struct pmclog_record *record);

/* Writes the buffered records. */
int pmclog_writer_flush(struct pmclog_writer *writer);

/* Flushes `writer`, and frees it even if that fails. */
int pmclog_writer_close(struct pmclog_writer *writer);

/* The interface of pmclog(3), with addresses 64 bits wide on every host. */

#define PMCLOG_FD_NONE (-1)
#define PMCLOG_PATH_MAX 4096

/* On FreeBSD, <sys/pmc.h> defines these. */
#ifndef __FreeBSD__
typedef uint32_t pmc_id_t;
typedef uint64_t pmc_value_t;
typedef uint64_t uintfptr_t;

#define PMC_CALLCHAIN_DEPTH_MAX PMCLOG_DEPTH_MAX
#define PMC_NAME_MAX PMCLOG_NAME_MAX
#define PMC_CC_F_USERSPACE PMCLOG_SAMPLE_USER
#define PMC_F_CALLCHAIN PMCLOG_COUNTER_CALLCHAINS
#define PMC_F_USERCALLCHAIN PMCLOG_COUNTER_USER_FRAMES
#define PMC_ID_INVALID UINT32_MAX
#define PMC_ID_TO_CPU(pmcid) ((pmcid) >> 20 & 0xfff)
#define PMC_ID_TO_MODE(pmcid) ((pmcid) >> 16 & 0xf)
#define PMC_ID_TO_CLASS(pmcid) ((pmcid) >> 8 & 0xff)
#define PMC_ID_TO_ROWINDEX(pmcid) ((pmcid)&0xff)
#define PMC_CALLCHAIN_CPUFLAGS_TO_CPU(cpuflags) (((cpuflags) >> 16) & 0xffff)
#define PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(cpuflags) \
	((cpuflags)&PMCLOG_SAMPLE_USER)
#endif

enum pmclog_state {
	PMCLOG_OK,
	PMCLOG_EOF,
	PMCLOG_REQUIRE_DATA,
	PMCLOG_ERROR
};

struct pmclog_ev_callchain {
	uint32_t pl_pid, pl_tid, pl_pmcid, pl_cpuflags, pl_cpuflags2, pl_npc;
	uint64_t pl_pc[PMCLOG_DEPTH_MAX];
};

struct pmclog_ev_dropnotify { /* all zero where the log has no number */
	uint32_t pl_pmcid, pl_cpu, pl_flags, pl_count;
};

struct pmclog_ev_initialize {
	uint32_t pl_version, pl_arch;
	uint64_t pl_tsc_freq;
	struct timespec pl_ts;
	char pl_cpuid[PMCLOG_NAME_MAX + 1];
};

struct pmclog_ev_map_in {
	int32_t pl_pid;
	uint8_t pl_pageshift;
	uint64_t pl_start;
	char pl_pathname[PMCLOG_PATH_MAX];
};

struct pmclog_ev_map_out {
	int32_t pl_pid;
	uint64_t pl_start, pl_end;
};

struct pmclog_ev_pcsample {
	uint64_t pl_pc;
	int32_t pl_pid;
	uint32_t pl_pmcid, pl_usermode;
};

struct pmclog_ev_pmcallocate {
	const char *pl_evname; /* lasts until pmclog_close() */
	uint64_t pl_rate;
	uint32_t pl_event, pl_flags, pl_pmcid;
};

struct pmclog_ev_pmcallocatedyn {
	char pl_evname[PMCLOG_NAME_MAX + 1];
	uint64_t pl_rate;
	uint32_t pl_event, pl_flags, pl_pmcid;
};

struct pmclog_ev_pmcattach {
	uint32_t pl_pmcid;
	int32_t pl_pid;
	char pl_pathname[PMCLOG_PATH_MAX];
};

struct pmclog_ev_pmcdetach {
	uint32_t pl_pmcid;
	int32_t pl_pid;
};

struct pmclog_ev_proccsw {
	int32_t pl_pid, pl_tid;
	uint32_t pl_pmcid;
	uint64_t pl_value;
};

struct pmclog_ev_proccreate {
	int32_t pl_pid;
	uint32_t pl_flags;
	char pl_pcomm[PMCLOG_NAME_MAX + 1];
};

struct pmclog_ev_procexec {
	int32_t pl_pid;
	uint32_t pl_pmcid;
	uint64_t pl_baseaddr, pl_dynaddr; /* ABI 10 */
	uint64_t pl_entryaddr;		  /* ABI 9 and 3 */
	char pl_pathname[PMCLOG_PATH_MAX];
};

struct pmclog_ev_procexit {
	uint32_t pl_pid, pl_pmcid;
	uint64_t pl_value;
};

struct pmclog_ev_procfork {
	int32_t pl_oldpid, pl_newpid;
};

struct pmclog_ev_sysexit {
	int32_t pl_pid;
};

struct pmclog_ev_threadcreate {
	int32_t pl_tid, pl_pid;
	uint32_t pl_flags;
	char pl_tdname[PMCLOG_NAME_MAX + 1];
};

struct pmclog_ev_threadexit {
	int32_t pl_tid;
};

struct pmclog_ev_userdata {
	uint32_t pl_userdata;
};

struct pmclog_ev {
	enum pmclog_state pl_state;
	int64_t pl_offset;     /* of the end of this record */
	size_t pl_count;       /* records so far */
	struct timespec pl_ts; /* from ABI 9 on, tv_sec holds the ticks */
	uint64_t pl_tsc;       /* the same time as one number */
	enum pmclog_type pl_type;
	void *pl_data; /* the record's bytes, until the next call */
	int pl_len;
	union {
		struct pmclog_ev_callchain pl_cc;
		struct pmclog_ev_dropnotify pl_dn;
		struct pmclog_ev_initialize pl_i;
		struct pmclog_ev_map_in pl_mi;
		struct pmclog_ev_map_out pl_mo;
		struct pmclog_ev_pcsample pl_s;
		struct pmclog_ev_pmcallocate pl_a;
		struct pmclog_ev_pmcallocatedyn pl_ad;
		struct pmclog_ev_pmcattach pl_t;
		struct pmclog_ev_pmcdetach pl_d;
		struct pmclog_ev_proccsw pl_c;
		struct pmclog_ev_proccreate pl_pc;
		struct pmclog_ev_procexec pl_x;
		struct pmclog_ev_procexit pl_e;
		struct pmclog_ev_procfork pl_f;
		struct pmclog_ev_sysexit pl_se;
		struct pmclog_ev_threadcreate pl_tc;
		struct pmclog_ev_threadexit pl_te;
		struct pmclog_ev_userdata pl_u;
	} pl_u;
};

/* Link names of our own, so that a program can use FreeBSD's libpmc too. */
#define pmclog_open pmclog_stream_open
#define pmclog_feed pmclog_stream_feed
#define pmclog_read pmclog_stream_read
#define pmclog_close pmclog_stream_close

/*
 * Returns a stream that parses a log, compressed or not, from `fd`, which it
 * never closes; or with PMCLOG_FD_NONE, from what pmclog_feed() is given. A
 * stream gives the same records as a file.
 */
void *pmclog_open(int fd);

/*
 * Copies `length` bytes of `data` into `stream`. NULL says that nothing
 * follows; a last record waits for that after damage, or if its bytes could
 * hold the start of another. Returns 0, or -1 with errno set.
 */
int pmclog_feed(void *stream, const char *data, int length);

/*
 * Fills `ev` and returns 0, or returns -1 with the reason in ev->pl_state.
 * Damage gives PMCLOG_ERROR once, and the next call continues after it.
 */
int pmclog_read(void *stream, struct pmclog_ev *ev);

/* Frees `stream`. */
void pmclog_close(void *stream);

/*
 * As pmclog_read(), but sets `*record`, which is valid until the next call.
 * Only a PMCALLOCATE has a counter.
 */
enum pmclog_state pmclog_stream_next(void *stream,
    const struct pmclog_record **record);

/* The part of the last record, as far as its first record describes it. */
const struct pmclog_part *pmclog_stream_part(const void *stream);

/*
 * The cause of the last PMCLOG_ERROR. More records can follow only after
 * DAMAGE, whose length is not known, or a later log's VERSION. After PMCLOG_EOF
 * it is EMPTY, CUT_SHORT, COMPRESSION or no fault.
 */
const struct pmclog_error *pmclog_stream_error(const void *stream);

#ifdef __cplusplus
}
#endif

#endif
