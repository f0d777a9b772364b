/* nobody COMMAND...: runs it as the user 65534, in that group alone. */
#include <grp.h>
#include <stdio.h>
#include <unistd.h>

#define NOBODY 65534

int
main(int argc, char **argv)
{
	if (argc > 1 && setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 &&
	    setuid(NOBODY) == 0)
		execvp(argv[1], argv + 1);
	perror("nobody");
	return (127);
}
