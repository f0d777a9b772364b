/* Compares the files that a path names under each root. */
#include <sys/stat.h>

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "tools/command/output.h"

#include "roots.h"

void
roots_add(struct root_candidates *roots, const char *root)
{
	for (size_t i = 0; root != NULL && i < roots->count; i++)
		if (strcmp(roots->all[i], root) == 0)
			return;
	if (root != NULL)
		roots->all[roots->count++] = root;
}

const char *
roots_choose(const struct root_candidates *roots, const char *path,
    const char *host_path)
{
	struct stat known, first, file;
	const char *choice = NULL;
	bool is_known, differ = false;

	if (roots->count == 1)
		return (roots->all[0]);
	is_known = stat(host_path, &known) == 0;
	for (size_t i = 0; i < roots->count; i++) {
		char joined[PATH_MAX + 1];

		snprintf(joined, sizeof(joined), "%s%s", roots->all[i], path);
		if (stat(joined, &file) != 0)
			continue;
		if (is_known && is_same_file(&file, &known))
			return (roots->all[i]);
		if (choice == NULL) {
			choice = roots->all[i];
			first = file;
		}
		differ |= !is_same_file(&file, &first);
	}
	return (differ ? NULL : choice);
}
