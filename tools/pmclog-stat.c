/* pmclog-stat: the offline work of pmcstat and pmc, by their command lines. */
#include <string.h>

#include "cli/message.h"
#include "stat/forms.h"

int
main(int argc, char **argv)
{
	const char *slash = argc > 0 ? strrchr(argv[0], '/') : NULL;

	if (argc > 0)
		message_speak_as_pmcstat(slash == NULL ? argv[0] : slash + 1);
	if (argc > 1 && strcmp(argv[1], "filter") == 0)
		return (filter_main(argc - 1, argv + 1));
	if (argc > 1 && strcmp(argv[1], "summary") == 0)
		return (summary_main(argc - 1, argv + 1));
	return (pmcstat_main(argc, argv));
}
