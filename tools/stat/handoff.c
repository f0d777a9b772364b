/* SPDX-License-Identifier: BSD-2-Clause */
/* Leaves a command line that records to the system's own pmcstat. */
#include <errno.h>
#include <string.h>

#include "compat/host.h"
#include "tools/cli/message.h"
#include "tools/command/output/output.h"

#include "forms.h"

int
hand_off(const char *path, char **argv)
{
	struct stat self, other;

	if (path == NULL)
		return (fail(EX_USAGE,
		    "this command line needs FreeBSD's hwpmc; on this system, "
		    "record with pmclog-record, and read the log with -R"));
	if (host_stat_self(&self) && stat(path, &other) == 0 &&
	    is_same_file(&self, &other))
		return (fail(EX_UNAVAILABLE,
		    "%s: has been replaced by pmclog-stat, which cannot "
		    "record; restore FreeBSD's pmcstat, and put the link to "
		    "pmclog-stat earlier in PATH",
		    path));
	argv[0] = (char *)path;
	execv(path, argv);
	return (fail(EX_UNAVAILABLE, "%s: cannot be run to record: %s", path,
	    strerror(errno)));
}
