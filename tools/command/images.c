/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Gives a set its roots and directories, and explains those that are not
 * usable.
 */
#include <sys/stat.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/hex.h"
#include "libpmclog/support/scratch.h"
#include "tools/cli/message.h"
#include "tools/cli/values.h"

#include "images.h"
#include "tools/command/output/output.h"

/* A set gives ENOSPC for any scratch file that it cannot make, so try one. */
static int
fail_to_copy(const char *option, const char *value, int error)
{
	struct scratch scratch;

	if (scratch_open(&scratch))
		close(scratch.fd);
	else
		error = errno;
	return (fail(EX_IOERR,
	    "%s %s: its ELF files cannot be copied to $TMPDIR (%s): %s", option,
	    value, scratch_directory(),
	    error == ENOSPC ? "they need more than half of its free space" :
			      strerror(error)));
}

static int
fail_to_add(const char *option, const char *value, bool may_be_tarball)
{
	const char *cause = strerror(errno);
	int status = EX_NOINPUT;

	if (errno == ENOMEM)
		return (fail_memory());
	if (may_be_tarball && errno == ENOTDIR) {
		cause = "is neither a directory nor a tarball";
	} else if (errno == EBADMSG || errno == EOVERFLOW) {
		status = EX_DATAERR;
		cause = errno == EBADMSG ?
		    "the tarball is cut short or damaged" :
		    "the tarball unpacks to more than the limit; extract it first";
	} else if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) {
		return (fail_to_copy(option, value, errno));
	}
	return (fail(status, "%s %s: %s", option, value, cause));
}

static int
add_all(struct pmcimage_set *set,
    int (*add)(struct pmcimage_set *, const char *), const char *option,
    const struct words *places)
{
	for (size_t i = 0; i < places->count; i++)
		if (add(set, places->all[i]) != 0)
			return (fail_to_add(option, places->all[i],
			    add == pmcimage_set_add_root));
	return (EX_OK);
}

/* The option has been checked to have both sides. */
static int
map_path(struct pmcimage_set *set, const char *both)
{
	size_t length = strcspn(both, "=");
	char *from = strndup(both, length);
	int result = from == NULL ?
	    -1 :
	    pmcimage_set_map_path(set, from, both + length + 1);

	free(from);
	return (result);
}

/* As in 812=/jails/www, or without the pid. */
static int
add_jail(struct pmcimage_set *set, const char *text)
{
	uint32_t pid;
	const char *end = scan_hex_or_decimal(text, &pid);

	if (end != NULL && *end == '=' && pid <= INT32_MAX)
		return (pmcimage_set_add_jail(set, (int32_t)pid, end + 1));
	return (pmcimage_set_add_jail(set, PMCIMAGE_ANY_PID, text));
}

int
images_spare_roots(const struct options *options, const char *path)
{
	struct stat output, root;

	if (path == NULL || stat(path, &output) != 0)
		return (EX_OK);
	for (size_t i = 0; i < options->roots.count; i++)
		if (stat(options->roots.all[i], &root) == 0 &&
		    is_same_file(&root, &output))
			return (fail(EX_CANTCREAT,
			    "%s: is also being read as a root, so it cannot be the output",
			    path));
	return (EX_OK);
}

int
images_open_as(struct pmcimage_set **set, const struct options *options,
    const char *root_option, const char *kernel_option)
{
	const struct {
		int (*add)(struct pmcimage_set *, const char *);
		const char *option;
		const struct words *places;
	} kinds[] = {
		{ pmcimage_set_add_root, root_option, &options->roots },
		{ pmcimage_set_add_kernel_dir, kernel_option,
		    &options->kernel_dirs },
		{ map_path, "--map-path", &options->mapped_paths },
		{ add_jail, "--jail-root", &options->jail_roots },
		{ pmcimage_set_add_debug_dir, "--debug-dir",
		    &options->debug_dirs },
		{ pmcimage_set_add_jit_dir, "--jit-dir", &options->jit_dirs },
	};
	int status;

	if ((*set = pmcimage_set_new()) == NULL)
		return (errno == ENOMEM ?
			fail_memory() :
			fail(EX_OSERR, "cannot initialize libelf: %s",
			    strerror(errno)));
	if (pmcimage_set_keep_tarballs(*set) != 0)
		return (fail_memory());
	if (options->trust_files)
		pmcimage_set_trust_files(*set);
	status = images_spare_roots(options, options->output);
	for (size_t i = 0; status == EX_OK && i < nitems(kinds); i++)
		status = add_all(*set, kinds[i].add, kinds[i].option,
		    kinds[i].places);
	return (status);
}

int
images_open(struct pmcimage_set **set, const struct options *options)
{
	return (images_open_as(set, options, "-r", "-k"));
}

int
images_open_roots(struct pmcimage_set **set, const struct options *options)
{
	return (images_open(set,
	    &(struct options){ .output = options->output,
		.roots = options->roots }));
}

bool
images_are_asked_for(const struct options *options)
{
	const struct name_style *names = &options->names;

	return (options->kernel_dirs.count + options->jail_roots.count +
		    options->mapped_paths.count + options->debug_dirs.count +
		    options->jit_dirs.count >
		0 ||
	    options->trust_files || names->lines || names->no_inlines ||
	    names->no_demangle);
}

int
images_and_input(const char *log, const struct options *options,
    int (*work)(const struct input *, struct pmcimage_set *,
	const struct options *))
{
	struct pmcimage_set *images;
	struct input input;
	int status = images_open(&images, options);

	if (status == EX_OK &&
	    (status = input_open(&input, log, options)) == EX_OK) {
		if ((status = input_use_images(&input, images)) == EX_OK &&
		    (status = work(&input, images, options)) == EX_OK)
			status = input_report_flaws(&input);
		input_close(&input);
	}
	pmcimage_set_free(images);
	return (status);
}
