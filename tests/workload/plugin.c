/* The part of split.c's work that lies in a library, which it opens late. */
#include "work.h"

void
thirty(long milliseconds)
{
	spin(milliseconds);
}
