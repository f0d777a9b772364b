/* dwarfversion: prints the last version of DWARF that this build reads. */
#include <stdio.h>

#include "compat/dwarfshim.h"

int
main(void)
{
	printf("%d\n", SHIM_DWARF_VERSION);
	return (0);
}
