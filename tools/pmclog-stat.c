/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-stat: the offline work of pmcstat and pmc, by their command lines. */
#include <string.h>

#include "libpmclog/support/path.h"
#include "tools/cli/message.h"
#include "tools/stat/forms.h"

int
main(int argc, char **argv)
{
	if (argc > 0)
		message_speak_as_pmcstat(path_name(argv[0]));
	if (argc > 1 && strcmp(argv[1], "filter") == 0)
		return (filter_main(argc - 1, argv + 1));
	if (argc > 1 && strcmp(argv[1], "summary") == 0)
		return (summary_main(argc - 1, argv + 1));
	return (pmcstat_main(argc, argv));
}
