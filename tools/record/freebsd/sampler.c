/* FreeBSD has its own recorder of events. */
#include "tools/cli/message.h"
#include "tools/record/recording.h"

int
sample_events(struct recording *recording)
{
	return (fail(EX_UNAVAILABLE,
	    "on FreeBSD, record with pmcstat, as in: pmcstat -d -P instructions -O %s COMMAND",
	    recording->request->log));
}
