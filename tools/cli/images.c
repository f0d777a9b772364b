/* Gives a set its directories. */
#include <errno.h>
#include <string.h>

#include "images.h"
#include "message.h"

static int
add_all(struct pmcimage_set *set,
    int (*add)(struct pmcimage_set *, const char *), char letter,
    const struct words *directories)
{
	for (size_t i = 0; i < directories->count; i++)
		if (add(set, directories->all[i]) != 0)
			return (fail(errno == ENOMEM ? EX_OSERR : EX_NOINPUT,
			    "-%c %s: %s", letter, directories->all[i],
			    strerror(errno)));
	return (EX_OK);
}

int
images_open(struct pmcimage_set **set, const struct options *options)
{
	int status;

	if ((*set = pmcimage_set_new()) == NULL)
		return (fail(EX_OSERR, "cannot start libelf: %s",
		    strerror(errno)));
	status = add_all(*set, pmcimage_set_add_root, 'r', &options->roots);
	if (status != EX_OK)
		return (status);
	return (add_all(*set, pmcimage_set_add_kernel_dir, 'k',
	    &options->kernel_dirs));
}
