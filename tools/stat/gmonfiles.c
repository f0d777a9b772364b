/* Puts each gmon file in its event's directory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/message.h"
#include "tools/command/output.h"
#include "tools/formats/privacy.h"

#include "gmonfiles.h"

static int
make_directory(char *path)
{
	char *slash = strrchr(path, '/');
	int status;

	*slash = '\0';
	status = output_make_directory(path);
	*slash = '/';
	return (status);
}

static int
write_file(const struct analysis *analysis, const struct profile *profile,
    write_function *write, const char *path)
{
	struct output output;
	int status = output_spare(path, &analysis->input);

	if (status != EX_OK ||
	    (status = output_open(&output, path, NULL)) != EX_OK)
		return (status);
	write(&output.out, profile, &analysis->stat);
	return (output_close(&output, true));
}

/* The path is that of the symbols, and is cut to that of the gmon file. */
static int
write_files(const struct analysis *analysis, const struct profile *profile,
    char *path)
{
	const struct request *request = analysis->request;
	int status = make_directory(path);

	if (status == EX_OK && request->gmon_symbols)
		status = write_file(analysis, profile, stat_gmon_symbols_write,
		    path);
	*strrchr(path, '.') = '\0';
	if (status != EX_OK ||
	    (status = write_file(analysis, profile, stat_gmon_write, path)) !=
		EX_OK)
		return (status);
	if (request->verbosity > 0 && gmon_overflows(analysis->stat.gmon))
		warning("profile \"%s\" overflowed.", path);
	if (!request->gmon_symbols && gmon_confuses_gprof(analysis->stat.gmon))
		warning(
		    "profile \"%s\" is for a module with several code "
		    "sections; to get correct names, use --gmon-symbols and "
		    "gprof -S.",
		    path);
	return (EX_OK);
}

static int
check_sizes(const struct gmons *gmons)
{
	for (size_t i = 0; i < gmons->count; i++)
		if (gmon_is_too_large(&gmons->all[i]))
			return (fail(EX_DATAERR,
			    "%s: its code needs a histogram of more than %u GiB, "
			    "which is the limit",
			    gmons->image_list->all[gmons->all[i].image]
				.info->file,
			    (unsigned)(GMON_HISTOGRAM_MAX >> 30)));
	return (EX_OK);
}

int
gmon_files_write(struct analysis *analysis, const struct profile *profile)
{
	const char *directory = analysis->request->gmon_directory;
	const struct gmons *gmons = analysis->stat.gmons;
	int status = check_sizes(gmons);

	privacy_add_images(analysis->images); /* once, not for each file */
	for (size_t i = 0; status == EX_OK && i < gmons->count; i++) {
		const struct gmon *gmon = analysis->stat.gmon = &gmons->all[i];
		file_name event;
		char *path;

		gmon_spell(event, gmon->event);
		if (asprintf(&path, "%s/%s/%s.sym",
			directory == NULL ? "." : directory, event,
			gmons->names[gmon->image]) < 0)
			return (fail_memory());
		status = write_files(analysis, profile, path);
		free(path);
	}
	return (status);
}
