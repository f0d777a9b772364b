/* Pads strings to the size of a key. */
#include <stdlib.h>
#include <string.h>

#include "strtab.h"

uint32_t
strtab_add(struct table *table, const char *text)
{
	size_t length = strlen(text), size = (length + 4) & ~(size_t)3;
	char *key = calloc(1, size);
	uint32_t row;

	if (key == NULL)
		return (TABLE_NO_ROW);
	memcpy(key, text, length + 1);
	row = table_add(table, key, size, 0);
	free(key);
	return (row);
}
