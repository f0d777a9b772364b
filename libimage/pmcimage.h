/*
 * libpmcimage says what an address meant: in which image it lay at a moment of
 * a log, and in which function of that image.
 *
 * A set finds and keeps images. A timeline, built from a log, gives the view of
 * memory that a sample had; a view turns a pc (a run-time address) into an
 * image and a vaddr (a link-time address); an image turns a vaddr into a
 * symbol, or into frames with files and lines. The last step needs no log.
 *
 * No call prints or exits, and those that return NULL or -1 set errno. Give a
 * set its directories first; from then on threads may share it and its
 * timelines. Images and their strings last until the set is freed, and views
 * until their timeline is.
 */
#ifndef PMCKIT_PMCIMAGE_H
#define PMCKIT_PMCIMAGE_H

#include "pmclog.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Sets */

struct pmcimage_set;

struct pmcimage_set *pmcimage_set_new(void);
void pmcimage_set_free(struct pmcimage_set *);

/*
 * Adds a directory or a tarball that stands for / of the recording machine.
 * Roots are tried in order, and no path or symbolic link leads out of one. With
 * no root, files are this machine's, unless it is plainly not the one that was
 * recorded. A tarball's ELF files are copied to $TMPDIR. errno is ENOTDIR for a
 * file that is no tarball, EBADMSG for a damaged one, and ENOSPC or EOVERFLOW
 * for one that unpacks to too much.
 */
int pmcimage_set_add_root(struct pmcimage_set *, const char *path);

/*
 * Adds a directory in which the kernel and its modules are sought first. An
 * absolute one lies in the first root added so far that has it, if any does.
 */
int pmcimage_set_add_kernel_dir(struct pmcimage_set *, const char *directory);

/*
 * Has files whose logged path lies under from sought under to first. Like a
 * kernel directory, to may lie in a root.
 */
int pmcimage_set_map_path(struct pmcimage_set *, const char *from,
    const char *to);

#define PMCIMAGE_ANY_PID (-1)

/*
 * Says that process `pid` and its descendants run in a jail or a chroot whose
 * root is `directory`: a path in a root that was added so far, or else a
 * directory or a tarball of this machine. PMCIMAGE_ANY_PID stands for every
 * other process that jexec(8), jail(8) or chroot(8) starts.
 */
int pmcimage_set_add_jail(struct pmcimage_set *set, int32_t pid,
    const char *directory);

/* These add a directory of debug files, and of perf-PID.map or jit-PID.dump. */
int pmcimage_set_add_debug_dir(struct pmcimage_set *, const char *directory);
int pmcimage_set_add_jit_dir(struct pmcimage_set *, const char *directory);

/*
 * Turns off the check of files against a log's chains and its start, so that a
 * file that seems to be another build gives its names all the same.
 */
void pmcimage_set_trust_files(struct pmcimage_set *set);

/*
 * Names the events that `log` has only as indexes, by the tables in the roots'
 * libpmc.so.5, which is read as data. Call it before any reader starts.
 */
int pmcimage_set_name_events(struct pmcimage_set *set, struct pmclog_file *log);

/*
 * Whether two paths of the recording machine are hard links to one file. With
 * false, errno is ENOMEM if memory ran out, and otherwise 0.
 */
bool pmcimage_set_are_links(struct pmcimage_set *set, const char *path,
    const char *other);

/*
 * Writes an archive as a plain tar: the log under a name, what the set knows of
 * its images, and the files of those that have been asked for names. put
 * returns 0, or -1 with errno set. If a file cannot be read, *failed is its
 * name.
 */
int pmcimage_set_pack(struct pmcimage_set *, const struct pmclog_file *,
    const char *name, int (*put)(void *context, const void *bytes, size_t size),
    void *context, const char **failed);

/* Images */

struct pmcimage;

enum pmcimage_kind {
	PMCIMAGE_USER,
	PMCIMAGE_KERNEL,
	PMCIMAGE_MODULE,
	PMCIMAGE_JIT /* code that one process made, at made-up vaddrs */
};

enum pmcimage_status {
	PMCIMAGE_FOUND,
	PMCIMAGE_NO_PATH, /* the kernel could not tell the file's name */
	PMCIMAGE_NOT_FOUND,
	PMCIMAGE_UNREADABLE, /* errnum says why */
	PMCIMAGE_NOT_ELF,
	PMCIMAGE_WRONG_MACHINE,
	PMCIMAGE_WRONG_SYSTEM,	 /* this machine's file, and not FreeBSD's */
	PMCIMAGE_WRONG_BUILD,	 /* it cannot lie where the log has it */
	PMCIMAGE_WRONG_BUILD_ID, /* the log gives another */
	PMCIMAGE_UNKNOWN_ROOT,	 /* its path starts at the root of some jail */
	PMCIMAGE_WRONG_CODE,	 /* its code contradicts the log's chains */
	PMCIMAGE_CHANGED, /* since the log began, and they do not confirm it */
	PMCIMAGE_WRONG_CHECKSUM /* or size; the log has those of another file */
};

/* It may gain members at the end. */
struct pmcimage_info {
	const char *path; /* on the recording machine */
	const char *name; /* the last part of path */
	enum pmcimage_kind kind;
	enum pmcimage_status status;
	int errnum;
	const char *file;	   /* that status speaks of, or NULL */
	const char *const *sought; /* every place tried, up to a NULL */
	const char *build_id;	   /* the file's, in hex; or empty */
	const char *directory;	   /* the kernel's for a bare path, or empty */
	bool is_noted;	/* it has no file, and the log has its names */
	bool is_marker; /* such a one, for a frame that has only a name */
	const char *logged_build_id; /* the log's, in hex; or empty */
};

struct pmcimage_symbol {
	const char *name;
	uint64_t start, end; /* vaddrs */
};

/*
 * The image at a path under the roots. A missing file is an image too, with no
 * symbols; the result is NULL only when memory runs out.
 */
struct pmcimage *pmcimage_open(struct pmcimage_set *, const char *path);

/* The images that a set has sought: the first after NULL, and then NULL. */
struct pmcimage *pmcimage_next(struct pmcimage_set *, const struct pmcimage *);

const struct pmcimage_info *pmcimage_info_of(const struct pmcimage *);

/* What an ELF file runs on, and where its code lies. */
struct pmcimage_code {
	uint64_t start, end; /* the vaddrs that its executable sections span */
	uint16_t machine;    /* as in its header */
	uint8_t word_size;
	bool big_endian;
	bool is_relocatable; /* so its file has each section at 0 */
	uint32_t sections;
	uint64_t offset; /* of start, in the file */
	uint64_t lowest; /* the vaddr of all that is loaded, code or not */
};

/* Returns 1, or 0 if the image has no such file that can be read. */
int pmcimage_code_of(struct pmcimage *, struct pmcimage_code *);

/*
 * For a disassembler, fills an empty file with an ELF file that has only the
 * code from start to end, or to the end of its section. Returns 1, or 0 if the
 * image's file has no such code that can be read.
 */
int pmcimage_write_excerpt(struct pmcimage *, uint64_t start, uint64_t end,
    int fd);

/*
 * Returns 1 and the symbol that covers vaddr, as the linker has it or had it
 * before it was stripped, if the DWARF tells; or 0 if none does. The first call
 * reads the image's symbols. In a relocatable module, a vaddr counts from the
 * start of the module as the kernel lays it out.
 */
int pmcimage_symbol_at(struct pmcimage *, uint64_t vaddr,
    struct pmcimage_symbol *);

/* A file that is not known is NULL, and such a line is 0. */
struct pmcimage_position {
	const char *file;
	uint32_t line;
};

#define PMCIMAGE_NO_START UINT64_MAX

/* A function at work. With no names, it has only a start or a position. */
struct pmcimage_frame {
	const char *name;   /* demangled, without parameters */
	const char *symbol; /* mangled */
	uint64_t start;	    /* its vaddr, unless it is inlined */
	bool is_inlined;
	struct pmcimage_position position; /* of the code or its next call */
	struct pmcimage_position declaration;
};

/* What is asked for beyond the symbols. Either has the DWARF read. */
#define PMCIMAGE_INLINES 0x1
#define PMCIMAGE_LINES 0x2

#define PMCIMAGE_FRAMES_MAX 128

/*
 * Gives the function that holds vaddr, and then each call that was inlined into
 * the one before. Returns how many, which is 0 if nothing is known. The cold
 * part of a function counts as that function.
 */
int pmcimage_frames_at(struct pmcimage *, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX]);

/* What the DWARF says of a source file, so that a copy can be checked. */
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
 * Describes `file`, a path from the frames at `vaddr`, as the compilation unit
 * of that address knows it. Returns 1, or 0 if no DWARF covers the address.
 */
int pmcimage_source_at(struct pmcimage *image, uint64_t vaddr, const char *file,
    struct pmcimage_source *source);

/* A C++ or Rust name, or else a copy of the symbol. The caller frees it. */
char *pmcimage_demangle(const char *symbol, bool with_parameters);

/*
 * How many of these return addresses do not follow a call, as most do not in a
 * file of another build. It is 0 where the code cannot be read or decoded, and
 * for a file with the build id that the log gives.
 */
size_t pmcimage_false_returns(struct pmcimage *, const uint64_t *vaddrs,
    size_t count);

/* What has cost names in an image that was found. */
enum pmcimage_flaw_kind {
	PMCIMAGE_FLAW_UNREADABLE, /* value is an errno; see below */
	PMCIMAGE_FLAW_ELF,
	PMCIMAGE_FLAW_DWARF,

	/* A debug file was not used, and no other was found. */
	PMCIMAGE_FLAW_DEBUG_BUILD_ID,
	PMCIMAGE_FLAW_DEBUG_CRC,
	PMCIMAGE_FLAW_DEBUG_LAYOUT,
	PMCIMAGE_FLAW_DEBUG_DAMAGED,

	PMCIMAGE_FLAW_JIT_LINE,	  /* value is the first that was skipped */
	PMCIMAGE_FLAW_JIT_RECORD, /* reading stopped at offset value */
	PMCIMAGE_FLAW_JIT_REUSE,  /* value entries overlap others, untimed */

	PMCIMAGE_FLAW_DWARF_VERSION, /* libdwarf cannot read version value */

	/* A JIT file was not used for some process. */
	PMCIMAGE_FLAW_JIT_OWNER,     /* it belongs to the user value */
	PMCIMAGE_FLAW_JIT_TOO_OLD,   /* it is older than process value */
	PMCIMAGE_FLAW_JIT_TOO_NEW,   /* it was written after that had ended */
	PMCIMAGE_FLAW_JIT_AMBIGUOUS, /* several processes had the pid value */

	PMCIMAGE_FLAW_KINDS
};

/* ESTALE is for a file that changed, ESRCH for another process's JIT file. */
struct pmcimage_flaw {
	const char *file;
	uint64_t value;
};

/* Whether the reading so far has met such a flaw, and if so the first. */
bool pmcimage_flaw_of(struct pmcimage *, enum pmcimage_flaw_kind,
    struct pmcimage_flaw *);

/* Timelines */

struct pmcimage_timeline;
struct pmcimage_space;

/* Equal views locate every address alike, so a view can be a key. */
struct pmcimage_view {
	const struct pmcimage_space *kernel, *user, *jit;
	uintptr_t flags; /* the library's */
};

struct pmcimage_place {
	struct pmcimage *image; /* NULL if the address is in none */
	/*
	 * With no image, the pc. In one that was not found, the distance from
	 * the address in the log's record.
	 */
	uint64_t vaddr;
	bool is_return;	  /* vaddr is one less than a return address */
	bool is_inferred; /* from a call; a located place never is */
};

/* The bytes that a timeline may hold. A mapping takes up to 2 KiB. */
#define PMCIMAGE_TIMELINE_MAX ((size_t)3 << 30)

/*
 * The log and the set must outlive it. Past the limit, errno is EOVERFLOW. The
 * images of an archive are its own, or else those under the set's roots. A file
 * that the log's chains show to be another build is not used.
 */
struct pmcimage_timeline *pmcimage_timeline_new(struct pmcimage_set *,
    const struct pmclog_file *);
void pmcimage_timeline_free(struct pmcimage_timeline *);

/* How many runs of a PIE were placed by their return addresses, not the log. */
size_t pmcimage_timeline_inferred(const struct pmcimage_timeline *,
    const struct pmcimage *);

/* The view for the chain of a sample that a reader of the log gave. */
struct pmcimage_view pmcimage_view_of(const struct pmcimage_timeline *,
    const struct pmclog_record *sample);

/* The view of a process at a time, which ABI 3 keeps only to the second. */
struct pmcimage_view pmcimage_view_at(const struct pmcimage_timeline *,
    uint32_t part, int32_t pid, uint64_t time);

struct pmcimage_place pmcimage_locate(struct pmcimage_view, uint64_t pc);

/*
 * Fills depth places, leaf first. A caller's place is inside its call. Two
 * kinds of frame are in no file, and get an image whose is_marker is set:
 * [sigtramp], the signal trampoline, and [execve], the user frame beneath an
 * execve(2) that has yet to start its program.
 */
void pmcimage_locate_chain(struct pmcimage_view, const pmclog_word *pcs,
    size_t depth, struct pmcimage_place *places);

/*
 * How many of the `depth` places of a chain are frames. Nothing calls a
 * program's entry point, so the word that is logged above it is left out.
 * Returns 0 for an empty chain, and otherwise only when memory runs out.
 */
size_t pmcimage_stack_depth(struct pmcimage_view view,
    const struct pmcimage_place *places, size_t depth);

#ifdef __cplusplus
}
#endif

#endif
