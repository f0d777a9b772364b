/* Lists the files that a set has read from. */
#include "usedfiles.h"
#include "set.h"

static void
visit_blob(const struct blob *blob, void (*visit)(const char *))
{
	if (blob->name != NULL && !blob->is_member)
		visit(blob->name);
}

void
set_visit_used_files(struct pmcimage_set *set, void (*visit)(const char *))
{
	struct search_dirs roots = set_search(set)->own;

	for (size_t i = 0; i < roots.count; i++)
		if (roots.all[i].root->tarball != NULL)
			visit(roots.all[i].root->name);
	for (struct pmcimage *image = NULL;
	     (image = pmcimage_next(set, image)) != NULL;) {
		if (!image->is_used)
			continue;
		pthread_mutex_lock(&image->lock);
		visit_blob(&image->blob, visit);
		visit_blob(&image->debug, visit);
		pthread_mutex_unlock(&image->lock);
	}
}
