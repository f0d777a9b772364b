/*
 * libpmcimage says what an address meant: in which image it lay at a moment of
 * a log, and in which function of that image.
 *
 * A set finds and keeps images. A timeline, built from a log, gives the view of
 * memory that a sample had; a view turns a pc (a run-time address) into an
 * image and a vaddr (a link-time address); an image turns a vaddr into a
 * symbol. The last step needs no log.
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
 * Adds a directory that stands for / of the recording machine. Roots are tried
 * in order, and no path or symbolic link leads out of one. With no root, files
 * are this machine's, unless it is plainly not the one that was recorded.
 */
int pmcimage_set_add_root(struct pmcimage_set *, const char *directory);

/*
 * Adds a directory in which the kernel and its modules are sought first. An
 * absolute one lies in the first root added so far that has it, if any does.
 */
int pmcimage_set_add_kernel_dir(struct pmcimage_set *, const char *directory);

/* Images */

struct pmcimage;

enum pmcimage_kind {
	PMCIMAGE_USER,
	PMCIMAGE_KERNEL,
	PMCIMAGE_MODULE
};

enum pmcimage_status {
	PMCIMAGE_FOUND,
	PMCIMAGE_NO_PATH, /* the kernel could not tell the file's name */
	PMCIMAGE_NOT_FOUND,
	PMCIMAGE_UNREADABLE, /* errnum says why */
	PMCIMAGE_NOT_ELF,
	PMCIMAGE_WRONG_MACHINE,
	PMCIMAGE_WRONG_SYSTEM, /* this machine's file, and not FreeBSD's */
	PMCIMAGE_WRONG_BUILD   /* it cannot lie where the log has it */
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

const struct pmcimage_info *pmcimage_info_of(const struct pmcimage *);

/*
 * Returns 1 and the function that covers vaddr, or 0 if none does. The first
 * call reads the image's symbols. In a relocatable module, a vaddr counts from
 * the start of the module as the kernel lays it out.
 */
int pmcimage_symbol_at(struct pmcimage *, uint64_t vaddr,
    struct pmcimage_symbol *);

/* Timelines */

struct pmcimage_timeline;
struct pmcimage_space;

/* Equal views locate every address alike, so a view can be a key. */
struct pmcimage_view {
	const struct pmcimage_space *kernel, *user;
};

struct pmcimage_place {
	struct pmcimage *image; /* NULL if the address is in none */
	/*
	 * With no image, the pc. In one that was not found, the distance from
	 * the address in the log's record.
	 */
	uint64_t vaddr;
	bool is_return; /* vaddr is one less than a return address */
};

/* The bytes that a timeline may hold. A mapping takes up to 2 KiB. */
#define PMCIMAGE_TIMELINE_MAX ((size_t)3 << 30)

/* The log and the set must outlive it. Past the limit, errno is EOVERFLOW. */
struct pmcimage_timeline *pmcimage_timeline_new(struct pmcimage_set *,
    const struct pmclog_file *);
void pmcimage_timeline_free(struct pmcimage_timeline *);

/* The view for the chain of a sample that a reader of the log gave. */
struct pmcimage_view pmcimage_view_of(const struct pmcimage_timeline *,
    const struct pmclog_record *sample);

/* The view of a process at a time, which ABI 3 keeps only to the second. */
struct pmcimage_view pmcimage_view_at(const struct pmcimage_timeline *,
    uint32_t part, int32_t pid, uint64_t time);

struct pmcimage_place pmcimage_locate(struct pmcimage_view, uint64_t pc);

/* Fills depth places, leaf first. A caller's place is inside its call. */
void pmcimage_locate_chain(struct pmcimage_view, const pmclog_word *pcs,
    size_t depth, struct pmcimage_place *places);

#ifdef __cplusplus
}
#endif

#endif
