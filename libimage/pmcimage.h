/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libpmcimage names the addresses in a hwpmc log: it finds the image (program,
 * library, kernel, module or JIT code) that held an address when it was
 * sampled, and the function in that image.
 *
 * A set finds and owns images. With a log, it gives a profile, which has
 * counted stacks, or named samples one by one. A stream cuts an endless log
 * into short ones, for the same calls.
 *
 * Those are built on the second half of this header. A timeline, built from a
 * log, gives the view of memory that a sample had. A view turns a pc (a
 * run-time address) into an image and a vaddr (a link-time address). An image
 * turns a vaddr into a symbol, or into frames with files and lines; this last
 * step needs no log.
 *
 * Errors, structures and symbols follow the conventions of pmclog.h. Unless its
 * comment says more, an int result is 0 on success. Give a set its directories
 * first; after that, threads may share the set, its timelines and its profiles.
 * Images and their strings are valid until the set is freed, and views until
 * their timeline is freed.
 */
#ifndef PMCKIT_PMCIMAGE_H
#define PMCKIT_PMCIMAGE_H

#include "pmclog.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets */

struct pmcimage_set;

/* If DEBUGINFOD_URLS is set, the set downloads the files that it lacks. */
struct pmcimage_set *pmcimage_set_new(void);

/* Frees `set` and its images. `set` may be NULL. */
void pmcimage_set_free(struct pmcimage_set *set);

/*
 * Adds a root: `path` is a directory or a tarball that stands for / of the
 * recording machine. Roots are searched in order, and no path or symbolic link
 * can lead out of one. A set with no root, or whose roots have only debug
 * files, uses this machine's files, unless the log is clearly from another
 * machine. A tarball's ELF files are copied to $TMPDIR. errno is ENOTDIR if the
 * file is not a tarball, EBADMSG if it is damaged, and ENOSPC or EOVERFLOW if
 * it unpacks to too much.
 */
int pmcimage_set_add_root(struct pmcimage_set *set, const char *path);

/*
 * Searches `directory` first for the kernel and its modules. An absolute path
 * is looked up in the roots added so far, and then on this machine.
 */
int pmcimage_set_add_kernel_dir(struct pmcimage_set *set,
    const char *directory);

/*
 * For a logged path that starts with the directory `from`, first tries it with
 * that prefix replaced by `to`. An absolute `to` is looked up in the roots
 * added so far, and then on this machine.
 */
int pmcimage_set_map_path(struct pmcimage_set *set, const char *from,
    const char *to);

#define PMCIMAGE_ANY_PID (-1)

/*
 * Says that process `pid` and its descendants run in a jail or a chroot whose
 * root is `directory`: a path in a root added so far, or else a directory or a
 * tarball on this machine. PMCIMAGE_ANY_PID stands for every other process that
 * jexec(8), jail(8) or chroot(8) starts.
 */
int pmcimage_set_add_jail(struct pmcimage_set *set, int32_t pid,
    const char *directory);

/* Searches `directory`, on this machine, for separate debug files. */
int pmcimage_set_add_debug_dir(struct pmcimage_set *set, const char *directory);

/* Searches `directory`, on this machine, for perf-PID.map and jit-PID.dump. */
int pmcimage_set_add_jit_dir(struct pmcimage_set *set, const char *directory);

/*
 * Keeps the unpacked files of large tarballs that are added later in the user's
 * cache, and takes them from there the next time.
 */
int pmcimage_set_keep_tarballs(struct pmcimage_set *set);

/*
 * Stops checking files against a log's call chains, start time and checksums,
 * so a file that seems to be another build still gives names.
 */
void pmcimage_set_trust_files(struct pmcimage_set *set);

/*
 * Names the events that `log` has only as indexes, from the tables in the
 * roots' libpmc.so.5, which is read as data. Call it before any reader starts.
 */
int pmcimage_set_name_events(struct pmcimage_set *set, struct pmclog_file *log);

/*
 * Whether `path` and `other`, on the recording machine, are hard links to one
 * file. With false, errno is ENOMEM if out of memory, and otherwise 0.
 */
bool pmcimage_set_are_links(struct pmcimage_set *set, const char *path,
    const char *other);

/*
 * Writes an archive as an uncompressed tar. It holds `log`, called `name` in
 * the manifest, what `set` knows of its images, and the files of the images
 * that were asked for names. The bytes go to `put`, which is passed `context`
 * and returns 0, or -1 with errno set. `*failed` becomes the name of a file
 * that could not be read, or NULL.
 */
int pmcimage_set_pack(struct pmcimage_set *set, const struct pmclog_file *log,
    const char *name, int (*put)(void *context, const void *bytes, size_t size),
    void *context, const char **failed);

/* Options */

/* The flags of options. First come the names, as pmcgraph(1) has them. */
#define PMCIMAGE_INLINES 0x1   /* the default, except in pmcimage_frames_at() */
#define PMCIMAGE_LINES 0x2     /* each line has its own frame */
#define PMCIMAGE_ADDRESSES 0x4 /* each address has, with its line */
#define PMCIMAGE_NO_INLINES 0x8
#define PMCIMAGE_NO_INFERRED 0x10
#define PMCIMAGE_NO_DEMANGLE 0x20

/* Selectors. With both modes, as with neither, all samples match. */
#define PMCIMAGE_KERNEL_MODE 0x100
#define PMCIMAGE_USER_MODE 0x200
#define PMCIMAGE_INVERT 0x400 /* select the samples that do not match */

/* Each keeps a profile's stacks apart by one of struct pmcimage_labels. */
#define PMCIMAGE_BY_PROCESS 0x10000
#define PMCIMAGE_BY_PID 0x20000
#define PMCIMAGE_BY_THREAD 0x40000
#define PMCIMAGE_BY_TID 0x80000
#define PMCIMAGE_BY_CPU 0x100000
#define PMCIMAGE_BY_JAIL 0x200000
#define PMCIMAGE_BY_PROGRAM 0x400000
#define PMCIMAGE_BY_MODE 0x800000

/*
 * Which samples to take, and how to name them. Zero is each member's default.
 * A sample must match every selector that is set, and any item of its list.
 */
struct pmcimage_options {
	size_t size;

	/* Lists that end with NULL. All but events may have wildcards. */
	const char *const *events; /* names, or numbers such as 0x3c */
	const char *const *processes;
	const char *const *threads;
	const char *const *jails;

	const int32_t *pids; /* a list with a count of 0 is not set */
	size_t pid_count;
	const int32_t *tids;
	size_t tid_count;
	const uint32_t *cpus;
	size_t cpu_count;
	double from, to; /* seconds since the start; `to` is not included */

	double step; /* for a profile: the seconds in each slice of time */
	uint64_t flags;
	uint32_t depth; /* the addresses to keep, from the leaf on */
	uint32_t jobs;	/* threads; by default one for each CPU */
};

/* Stacks */

struct pmcimage_info;

/* Why a frame has no name. */
enum pmcimage_cause {
	PMCIMAGE_CAUSE_NONE,
	PMCIMAGE_CAUSE_EMPTY_CHAIN, /* only in struct pmcimage_unnamed */
	PMCIMAGE_CAUSE_NO_IMAGE,    /* no logged mapping has the address */
	PMCIMAGE_CAUSE_NO_FILE,	    /* the image's status says more */
	PMCIMAGE_CAUSE_NO_SYMBOL
};

/* A function of a stack. Equal frames of a profile have the same address. */
struct pmcimage_stack_frame {
	size_t index;	    /* for pmcimage_profile_frame() */
	const char *name;   /* with a cause, image+0x1234 or [unknown] */
	const char *symbol; /* mangled, or else the name */
	enum pmcimage_cause cause;
	const struct pmcimage_info *image; /* or NULL */
	const char *file;    /* of the line, or else of the function; or NULL */
	uint32_t line;	     /* 0 unless lines or addresses were asked for */
	uint32_t first_line; /* where the function is declared, or 0 */
	uint64_t vaddr;	     /* with addresses; in a caller, inside the call */
	bool is_inlined;     /* with addresses: it is inlined into its caller */
	bool is_inferred;    /* no chain has it; it is known from the code */
};

/* A member that was not asked for, or is not known, is zero or empty. */
struct pmcimage_labels {
	uint64_t rate; /* events, or bytes, that each sample stands for */
	int32_t pid, tid;
	uint32_t cpu;
	bool is_user; /* PMCIMAGE_BY_MODE */
	const char *process, *thread, *jail;
	const char *program; /* the path of the process's executable */
	double seconds;	     /* the start of its slice of time */
};

struct pmcimage_stack {
	uint64_t samples;
	uint64_t weight; /* the samples, times their rate if is_weighted */
	const struct pmcimage_labels *labels;
	size_t depth; /* at least 1 */
};

/* Frame `index` of `stack`, where 0 is the leaf; or NULL past the root. */
const struct pmcimage_stack_frame *
pmcimage_stack_at(const struct pmcimage_stack *stack, size_t index);

/* These return a member, for languages that do not know the structures. */
uint64_t pmcimage_stack_weight(const struct pmcimage_stack *stack);
const char *pmcimage_frame_name(const struct pmcimage_stack_frame *frame);

/* Profiles */

struct pmcimage_profile;

/*
 * Counts the stacks of one event of `log`: of those that `options` select, the
 * one with the most samples. `options` may be NULL. It first calls
 * pmcimage_set_name_events(), so no reader may be using `log`. Afterwards the
 * profile needs only `set`. The result is the same for any number of jobs.
 */
struct pmcimage_profile *pmcimage_profile_new(struct pmcimage_set *set,
    struct pmclog_file *log, const struct pmcimage_options *options,
    struct pmclog_error *error);

/* Frees `profile`, which may be NULL, and all that the calls below returned. */
void pmcimage_profile_free(struct pmcimage_profile *profile);

/* samples, unselected and other_events add up to the samples of the log. */
struct pmcimage_totals {
	const char *event; /* its name; empty if no sample was selected */
	uint64_t samples;  /* in the stacks */
	uint64_t named;	   /* those of them whose leaf has a name */
	uint64_t unselected, other_events;
	uint64_t weight; /* of all stacks */
	/* Weights are events or bytes, since rates differ or it is a heap. */
	bool is_weighted;
	double seconds; /* that were selected; NaN with no clock rate */
	size_t stacks, frames;
};

const struct pmcimage_totals *
pmcimage_profile_totals(const struct pmcimage_profile *profile);

/* The samples that lack a name for one cause, in one image. */
struct pmcimage_unnamed {
	enum pmcimage_cause cause;
	const struct pmcimage_info *image; /* or NULL */
	const char *reason; /* the cause or the status, in words */
	uint64_t samples;   /* whose leaf is there */
	uint64_t callers;   /* other samples with a caller there */
};

/* These return item `index` of `profile`, or NULL past the last one. */
const struct pmcimage_stack *
pmcimage_profile_stack(const struct pmcimage_profile *profile, size_t index);
const struct pmcimage_stack_frame *
pmcimage_profile_frame(const struct pmcimage_profile *profile, size_t index);
const struct pmcimage_unnamed *
pmcimage_profile_unnamed(const struct pmcimage_profile *profile, size_t index);

/*
 * The frame of that `rank`, from 0, in pmcgraph's table; or NULL past the last.
 * `*self` gets the weight of the stacks that end in it, and `*total` that of
 * all that have it. Either pointer may be NULL.
 */
const struct pmcimage_stack_frame *
pmcimage_profile_top(const struct pmcimage_profile *profile, size_t rank,
    uint64_t *self, uint64_t *total);

/* Streams */

struct pmcimage_stream;

/* Zero is each member's default. */
struct pmcimage_stream_options {
	size_t size;
	size_t memory;	   /* bytes of records that may wait; 64 MiB */
	double delay;	   /* seconds that a sample waits for earlier ones; 4 */
	uint64_t tsc_freq; /* the clock rate, for a log that has none */
};

/*
 * Returns a stream that reads a log, compressed or not, from `fd`, which it
 * never closes. `options` may be NULL.
 */
struct pmcimage_stream *pmcimage_stream_new(int fd,
    const struct pmcimage_stream_options *options, struct pmclog_error *error);

/* `stream` may be NULL. */
void pmcimage_stream_free(struct pmcimage_stream *stream);

/*
 * Waits for the next samples in time, and returns a log that has them and the
 * history that they need. It belongs to `stream`, until the next call. At the
 * end it returns NULL with no fault. If `fd` does not block, neither does this:
 * after PMCLOG_FAULT_AGAIN, call it when `fd` is readable, or within a second.
 */
struct pmclog_file *pmcimage_stream_next(struct pmcimage_stream *stream,
    struct pmclog_error *error);

/* What a stream has met so far. */
struct pmcimage_stream_totals {
	uint64_t parts;	  /* joined logs, up to that of the last log it gave */
	uint64_t samples; /* that it has read */
	uint64_t late;	  /* of those, given after a later one */
	uint64_t lost;	  /* not given, since their history was gone by then */
	uint64_t dropped, uncounted_drops; /* as in struct pmclog_part */
	uint64_t flaws;
	const struct pmclog_error *first_flaw; /* or NULL */
};

const struct pmcimage_stream_totals *
pmcimage_stream_totals_of(const struct pmcimage_stream *stream);

/* Samples */

struct pmcimage_samples;

/* A name is the one at the sample's moment, or empty if it is not known. */
struct pmcimage_sample {
	double
	    seconds; /* since the start of its part; NaN with no clock rate */
	const struct pmclog_event *event;
	int32_t pid, tid;
	uint32_t cpu;
	bool is_user;
	const char *process, *thread, *jail, *program;
	const struct pmcimage_stack *stack; /* of this sample alone */
	const struct pmclog_record *record;
};

/*
 * Returns the samples of `log` that `options` select, of all events. The
 * arguments are as for pmcimage_profile_new(), but `log` must stay open.
 */
struct pmcimage_samples *pmcimage_samples_new(struct pmcimage_set *set,
    struct pmclog_file *log, const struct pmcimage_options *options,
    struct pmclog_error *error);

/* The same for all logs of `stream`, which must outlive the result. */
struct pmcimage_samples *pmcimage_samples_of_stream(struct pmcimage_set *set,
    struct pmcimage_stream *stream, const struct pmcimage_options *options,
    struct pmclog_error *error);

/* `samples` may be NULL. */
void pmcimage_samples_free(struct pmcimage_samples *samples);

/*
 * Returns the next sample in time, part by part; or at the end NULL with no
 * fault. It is valid until the next call. The frames of a file's samples are
 * valid until `samples` is freed. The name of a frame with no cause is valid
 * until the set is freed.
 */
const struct pmcimage_sample *
pmcimage_samples_next(struct pmcimage_samples *samples,
    struct pmclog_error *error);

/* Images */

struct pmcimage;

enum pmcimage_kind {
	PMCIMAGE_USER,
	PMCIMAGE_KERNEL,
	PMCIMAGE_MODULE,
	PMCIMAGE_JIT /* code that one process generated, at made-up vaddrs */
};

enum pmcimage_status {
	PMCIMAGE_FOUND,
	PMCIMAGE_NO_PATH, /* the kernel did not log the file's path */
	PMCIMAGE_NOT_FOUND,
	PMCIMAGE_UNREADABLE, /* errnum says why */
	PMCIMAGE_NOT_ELF,
	PMCIMAGE_WRONG_MACHINE,
	PMCIMAGE_WRONG_SYSTEM,	 /* a file of this machine, not for FreeBSD */
	PMCIMAGE_WRONG_BUILD,	 /* it does not fit the logged address */
	PMCIMAGE_WRONG_BUILD_ID, /* see build_id and logged_build_id */
	PMCIMAGE_UNKNOWN_ROOT,	 /* its path is relative to an unknown jail */
	PMCIMAGE_WRONG_CODE,	 /* its code contradicts the log's chains */
	PMCIMAGE_CHANGED, /* after the log began; no chains confirm the file */
	PMCIMAGE_WRONG_CHECKSUM /* its size or checksum is not the logged one */
};

/* Only the library allocates this, since it may gain members at the end. */
struct pmcimage_info {
	const char *path; /* on the recording machine */
	const char *name; /* the last component of path */
	enum pmcimage_kind kind;
	enum pmcimage_status status;
	int errnum;
	const char *file;	   /* the file that status is about, or NULL */
	const char *const *sought; /* every path tried, ending with NULL */
	const char *build_id;	   /* of that file, in hex; or empty */
	const char *directory; /* the kernel's, if path has none; or empty */
	bool is_noted;	       /* it has no file; its names are in the log */
	bool is_marker;	       /* a noted image for a frame like [sigtramp] */
	const char *logged_build_id; /* from the log, in hex; or empty */
};

struct pmcimage_symbol {
	const char *name;
	uint64_t start, end; /* vaddrs */
};

/*
 * Returns the image at `path` under the roots. A missing file is an image too,
 * with no symbols; the result is NULL only if out of memory.
 */
struct pmcimage *pmcimage_open(struct pmcimage_set *set, const char *path);

/*
 * Iterates over the images that `set` has searched for, found or not. Returns
 * the first if `previous` is NULL, and NULL after the last.
 */
struct pmcimage *pmcimage_next(struct pmcimage_set *set,
    const struct pmcimage *previous);

/* The result belongs to `image`. */
const struct pmcimage_info *pmcimage_info_of(const struct pmcimage *image);

/* An ELF file's architecture, and where its code is. */
struct pmcimage_code {
	uint64_t start, end; /* the vaddrs that its executable sections span */
	uint16_t machine;    /* e_machine */
	uint8_t word_size;
	bool big_endian;
	bool
	    is_relocatable; /* ET_REL: each section has address 0 in the file */
	uint32_t sections;  /* how many are executable */
	uint64_t offset;    /* of start, in the file */
	uint64_t lowest;    /* the lowest vaddr that is loaded, code or not */
};

/* Fills `code` and returns 1, or 0 if `image` has no readable ELF file. */
int pmcimage_code_of(struct pmcimage *image, struct pmcimage_code *code);

/*
 * For a disassembler, writes to the empty file `fd` an ELF file with only the
 * code from the vaddr `start` to `end`, or to the end of its section if that
 * comes first. Returns 1, or 0 if that code cannot be read from `image`.
 */
int pmcimage_write_excerpt(struct pmcimage *image, uint64_t start, uint64_t end,
    int fd);

/*
 * Fills `symbol` with the symbol that covers `vaddr` and returns 1, or returns
 * 0 if none does. The name is mangled; a stripped symbol is taken from the
 * DWARF. The first call reads the symbols of `image`. In a relocatable module,
 * a vaddr counts from the start of the module as the kernel lays it out.
 */
int pmcimage_symbol_at(struct pmcimage *image, uint64_t vaddr,
    struct pmcimage_symbol *symbol);

struct pmcimage_position {
	const char *file; /* NULL if unknown */
	uint32_t line;	  /* 0 if unknown */
};

#define PMCIMAGE_NO_START UINT64_MAX

/* An active function. If its names are NULL, it has a start or a position. */
struct pmcimage_frame {
	const char *name;   /* demangled, without parameters or suffixes */
	const char *symbol; /* mangled */
	uint64_t start;	    /* a vaddr or PMCIMAGE_NO_START; 0 if inlined */
	bool is_inlined;
	/* Of the call to the next frame, or in the last frame of the vaddr. */
	struct pmcimage_position position;
	struct pmcimage_position declaration;
};

#define PMCIMAGE_FRAMES_MAX 128

/*
 * Fills `frames` with the function that contains `vaddr`, followed by the calls
 * inlined into it, outermost first. Returns the number of frames, which is 0 if
 * nothing is known. A piece or a copy of a function, such as f.cold or
 * f.isra.0, has the name and the start of that function. `flags` may have
 * PMCIMAGE_INLINES and PMCIMAGE_LINES; either causes the DWARF to be read.
 */
int pmcimage_frames_at(struct pmcimage *image, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX]);

/* What the DWARF says about a source file, so that a copy can be checked. */
struct pmcimage_source {
	bool has_md5;
	uint8_t md5[16];
	struct pmcimage_source_line {
		uint32_t line;
		/* The one declared there, or NULL for a line that has code. */
		const char *function;
	} * lines; /* in any order; the caller frees the array */
	size_t line_count;
};

/*
 * Fills `source` with what the compilation unit of `vaddr` knows about `file`,
 * a path from the frames at `vaddr`. Returns 1, or 0 if no DWARF covers it.
 */
int pmcimage_source_at(struct pmcimage *image, uint64_t vaddr, const char *file,
    struct pmcimage_source *source);

/*
 * Returns the C++ or Rust name that `symbol` encodes, or else a copy of
 * `symbol`. The caller frees it.
 */
char *pmcimage_demangle(const char *symbol, bool with_parameters);

/*
 * Counts the return addresses among the `count` `vaddrs` that do not follow a
 * call instruction; in a file of another build, most do not. Returns 0 if the
 * code cannot be read or decoded, or the file has the logged build id.
 */
size_t pmcimage_false_returns(struct pmcimage *image, const uint64_t *vaddrs,
    size_t count);

/* Why an image that was found lacks some names. `value` is in the flaw. */
enum pmcimage_flaw_kind {
	/*
	 * value is an errno: ESTALE if the file changed, ESRCH for a JIT file
	 * of another process.
	 */
	PMCIMAGE_FLAW_UNREADABLE,
	PMCIMAGE_FLAW_ELF,   /* damaged */
	PMCIMAGE_FLAW_DWARF, /* damaged */

	/* A debug file was rejected, and no other was found. */
	PMCIMAGE_FLAW_DEBUG_BUILD_ID,
	PMCIMAGE_FLAW_DEBUG_CRC,
	PMCIMAGE_FLAW_DEBUG_LAYOUT,
	PMCIMAGE_FLAW_DEBUG_DAMAGED,

	PMCIMAGE_FLAW_JIT_LINE,	  /* value is the first line skipped */
	PMCIMAGE_FLAW_JIT_RECORD, /* value is where reading stopped */
	PMCIMAGE_FLAW_JIT_REUSE, /* value counts untimed, overlapping entries */

	PMCIMAGE_FLAW_DWARF_VERSION, /* value is too new for libdwarf */

	/* A JIT file was rejected. value is a pid, or for the first a uid. */
	PMCIMAGE_FLAW_JIT_OWNER,   /* it belongs to another user */
	PMCIMAGE_FLAW_JIT_TOO_OLD, /* it is older than the process */
	PMCIMAGE_FLAW_JIT_TOO_NEW, /* it was written after the process ended */
	PMCIMAGE_FLAW_JIT_AMBIGUOUS, /* several processes had the pid */

	/* A file that the image refers to is missing. file is that name. */
	PMCIMAGE_FLAW_DEBUG_ABSENT,  /* the file of its .gnu_debuglink */
	PMCIMAGE_FLAW_LINKED_ABSENT, /* a .dwo file, or dwz's shared file */
	PMCIMAGE_FLAW_LINKED_WRONG,  /* file is one of another build */

	PMCIMAGE_FLAW_GO_TABLE, /* it is damaged, or older than Go 1.16 */
	/* value is an errno of debuginfod: ENOSYS if its library is missing. */
	PMCIMAGE_FLAW_DOWNLOAD,

	PMCIMAGE_FLAW_KINDS
};

struct pmcimage_flaw {
	const char *file;
	uint64_t value;
};

/*
 * Whether a flaw of this `kind` has been found in `image` so far. If so, `flaw`
 * is filled with the first.
 */
bool pmcimage_flaw_of(struct pmcimage *image, enum pmcimage_flaw_kind kind,
    struct pmcimage_flaw *flaw);

/* Timelines */

struct pmcimage_timeline;
struct pmcimage_space;

/* Equal views locate every address alike, so a view can be a hash key. */
struct pmcimage_view {
	const struct pmcimage_space *kernel, *user, *jit;
	uintptr_t flags; /* private to the library */
};

struct pmcimage_place {
	struct pmcimage *image; /* NULL if the address is in none */
	/*
	 * With no image, the pc. In an image that was not found, the distance
	 * from the address in its log record.
	 */
	uint64_t vaddr;
	bool is_return;	  /* vaddr is a return address minus one */
	bool is_inferred; /* from a call instruction; never set by locating */
};

/* The memory that a timeline may use, in bytes. A mapping takes up to 2 KiB. */
#define PMCIMAGE_TIMELINE_MAX ((size_t)3 << 30)

/*
 * Builds the timeline of `log`. `set` and `log` must outlive it. If `log` is an
 * archive, its own images are used before those under the roots. A file is not
 * used if the log's call chains show that it is another build. errno is
 * EOVERFLOW if the timeline would exceed PMCIMAGE_TIMELINE_MAX.
 */
struct pmcimage_timeline *pmcimage_timeline_new(struct pmcimage_set *set,
    const struct pmclog_file *log);

/* `timeline` may be NULL. */
void pmcimage_timeline_free(struct pmcimage_timeline *timeline);

/*
 * Counts the executions of the PIE `image` whose load address is not in the
 * log, and was inferred from return addresses.
 */
size_t pmcimage_timeline_inferred(const struct pmcimage_timeline *timeline,
    const struct pmcimage *image);

/* The view for the chain of `sample`, which came from a reader of the log. */
struct pmcimage_view pmcimage_view_of(const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample);

/*
 * The view of process `pid` at `time`, in the log's part of index `part`. Logs
 * of ABI 3 keep times only to the second.
 */
struct pmcimage_view pmcimage_view_at(const struct pmcimage_timeline *timeline,
    uint32_t part, int32_t pid, uint64_t time);

/* Locates one address. For return addresses, use pmcimage_locate_chain(). */
struct pmcimage_place pmcimage_locate(struct pmcimage_view view, uint64_t pc);

/*
 * Locates the `depth` `pcs` of a call chain, leaf first, into `places`. A
 * caller's place is inside its call instruction. Three kinds of frame are in no
 * file, and get an image with is_marker set: [sigtramp], the signal trampoline;
 * [execve], the user frame under an execve(2) that has not yet started its
 * program; and [cut], for PMCLOG_PC_CUT.
 */
void pmcimage_locate_chain(struct pmcimage_view view, const pmclog_word *pcs,
    size_t depth, struct pmcimage_place *places);

/*
 * How many of the `depth` `places` of a chain are frames. Nothing calls a
 * program's entry point, so the word that is logged above it is left out.
 * Returns 0 for an empty chain, and otherwise only if out of memory.
 */
size_t pmcimage_stack_depth(struct pmcimage_view view,
    const struct pmcimage_place *places, size_t depth);

#ifdef __cplusplus
}
#endif

#endif
