/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads each mapped file, and keeps track of where its code lies. */
#include <stdio.h>

#include "compat/clock.h"
#include "libimage/timeline/rtld.h"
#include "libpmclog/support/path.h"

#include "files.h"

/* With room for a note that names it. */
struct host_path {
	char text[LOG_WRITER_PATH_MAX - 128];
};

static struct host_path
host_path_of(const char *root, const char *path)
{
	struct host_path joined;

	if (path[0] != '/')
		root = "";
	if (snprintf(joined.text, sizeof(joined.text), "%s%s",
		root == NULL ? NOTE_UNKNOWN_ROOT : root,
		path) >= (int)sizeof(joined.text))
		joined = (struct host_path){ .text = "unknown" };
	return (joined);
}

/* A date in the future is that of a file server's clock, and proves nothing. */
static bool
was_changed_since(const struct log_clock *clock, uint64_t time,
    const struct stat *file)
{
	double seconds = ((double)time - (double)clock->time) /
	    (double)clock->frequency;
	int64_t changed = (int64_t)timespec_nanoseconds(file->st_ctim);

	return (clock->frequency != 0 &&
	    changed > clock->date + (int64_t)(seconds * NANOSECONDS) &&
	    changed <= (int64_t)host_clock(CLOCK_REALTIME));
}

/*
 * Reads the file that was at `path` at `time`, and notes its build. One that
 * has been replaced since gets a path that no reader will find. Returns NULL if
 * the path is not the host's, or if the recorder may not look at it.
 */
static struct binary *
note_file(struct process_table *table, int32_t pid, uint64_t time,
    const char *path, const char *build_id)
{
	struct map_entry mapped = { .path = path };
	struct binary *binary;
	struct stat file;
	int error = stat(path, &file) == 0 ? 0 : errno;

	if (path[0] != '/' || error == EACCES)
		return (NULL);
	if (error == 0 && !was_changed_since(&table->clock, time, &file))
		mapped.inode = file.st_ino;
	snprintf(mapped.build_id, sizeof(mapped.build_id), "%s", build_id);
	binary = binaries_find(&table->binaries, pid, &mapped);
	if (log_writer_has_memory(table->writer, binary != NULL))
		binaries_note(&table->binaries, table->writer, time, binary);
	return (binary);
}

static void
put_code(struct process_table *table, struct regions *regions,
    struct binary *binary, uint64_t bias)
{
	for (size_t i = 0; i < binary->layout.code_count; i++) {
		const struct elf_segment *code = &binary->layout.code[i];
		struct region region = { .start = (bias + code->start) &
			    -(uint64_t)SMALL_PAGE,
			.end = bias + code->end,
			.binary = binary };

		if (region.start < region.end)
			log_writer_has_memory(table->writer,
			    regions_put(regions, region));
	}
}

static void
log_with_path(struct process_table *table, const struct pmclog_record *record,
    const char *path)
{
	struct pmclog_record copy = *record;

	copy.text = path;
	log_writer_put(table->writer, &copy);
}

/*
 * Notes the file at `path`, and logs `record` under its name. Returns as
 * note_file().
 */
static struct binary *
log_file(struct process_table *table, const struct pmclog_record *record,
    const char *path)
{
	struct binary *binary = note_file(table, record->pid, record->time,
	    path, "");

	log_with_path(table, record, binary != NULL ? binary->path : path);
	return (binary);
}

static bool
has_code(const struct binary *binary)
{
	return (binary != NULL && binary->layout.code_count > 0);
}

/* Before ABI 10, the record has rtld's entry point in place of its bias. */
static void
log_rtld(struct process_table *table, struct live_process *process,
    const struct pmclog_record *exec, const char *root, const char *interpreter)
{
	struct host_path path = host_path_of(root, interpreter);
	struct pmclog_note note = { .kind = PMCLOG_NOTE_RTLD,
		.pid = exec->pid,
		.bias = exec->baseaddr };
	struct binary *binary;
	char tree[PATH_MAX];

	if (root != NULL &&
	    rtld_emulation_tree(tree, exec->text, interpreter)) {
		struct host_path emulated =
		    host_path_of(host_path_of(root, tree).text, interpreter);

		if (access(emulated.text, F_OK) == 0)
			path = emulated;
	}
	binary = note_file(table, exec->pid, exec->time, path.text, "");
	if (exec->format.abi < 10 && !has_code(binary))
		return;
	if (exec->format.abi < 10)
		note.bias = exec->entryaddr - binary->layout.entry;
	note.text = binary != NULL ? binary->path : path.text;
	log_writer_note(table->writer, exec->time, &note);
	if (binary != NULL)
		put_code(table, &process->regions, binary, note.bias);
}

/* Before ABI 10, only the process itself can show where a dynamic PIE lies. */
static void
place_program(struct process_table *table, struct live_process *process,
    const struct pmclog_record *exec, struct binary *program)
{
	const struct elf_layout *layout = &program->layout;

	if (exec->format.abi >= 10 || layout->linkage == LINKED_FIXED)
		put_code(table, &process->regions, program, exec->dynaddr);
	else if (layout->interpreter == NULL)
		put_code(table, &process->regions, program,
		    exec->entryaddr - layout->entry);
	else
		process->may_lack_mappings = true;
}

void
files_log_exec(struct process_table *table, struct live_process *process,
    const struct pmclog_record *exec, const char *root)
{
	struct host_path path = host_path_of(root, exec->text);
	struct binary *program = log_file(table, exec, path.text);
	const char *interpreter = rtld_path(exec,
	    has_code(program) ? &program->layout : NULL);
	struct stat file;

	regions_release(&process->regions);
	process->program_inode = stat(path.text, &file) == 0 ? file.st_ino : 0;
	if (has_code(program))
		place_program(table, process, exec, program);
	/*
	 * The next look at a file may free the program, and its strings with
	 * it.
	 */
	if (interpreter != NULL)
		log_rtld(table, process, exec, root,
		    host_path_of("", interpreter).text);
}

/* A file with several segments of code has a record for each. */
void
files_log_map_in(struct process_table *table, struct live_process *process,
    const struct pmclog_record *map_in, const char *root)
{
	struct binary *binary = log_file(table, map_in,
	    host_path_of(root, map_in->text).text);
	const struct region *known = regions_find(&process->regions,
	    map_in->start);

	if (binary != NULL && binary->is_no_elf)
		jit_watch_memory(&process->jit, process->pid, binary->path);
	if (!has_code(binary) || (known != NULL && known->binary == binary))
		return;
	put_code(table, &process->regions, binary,
	    binary->layout.linkage == LINKED_FIXED ? 0 :
						     map_in->start -
		    (binary->layout.code[0].start & -(uint64_t)getpagesize()));
}

static void
set_loaded(struct process_table *table, uint64_t start, bool is_loaded)
{
	uint32_t row = table_add(&table->kernel_starts, &start, sizeof(start),
	    0);

	if (log_writer_has_memory(table->writer, row != TABLE_NO_ROW))
		table->kernel_starts.rows[row].count = is_loaded;
}

/*
 * An installation moves the kernel that runs, and its record keeps the old
 * path.
 */
static void
log_kernel_file(struct process_table *table, const struct pmclog_record *map_in)
{
	bool is_kernel = !path_is_module(map_in->text);
	const char *path = is_kernel && access(table->kernel_path, F_OK) == 0 ?
	    table->kernel_path :
	    map_in->text;
	struct binary *binary = note_file(table, map_in->pid, map_in->time,
	    path, is_kernel ? table->kernel_build_id : "");

	log_with_path(table, map_in, path);
	set_loaded(table, map_in->start, true);
	if (has_code(binary))
		put_code(table, &table->kernel, binary,
		    binary->layout.linkage == LINKED_FIXED ?
			0 :
			map_in->start - binary->layout.lowest);
}

void
files_log_kernel(struct process_table *table,
    const struct pmclog_record *record)
{
	if (record->type == PMCLOG_TYPE_MAP_IN) {
		log_kernel_file(table, record);
		return;
	}
	log_writer_copy(table->writer, record);
	if (record->type == PMCLOG_TYPE_MAP_OUT) {
		files_unmap(&table->kernel, record);
		set_loaded(table, record->start, false);
	}
}

struct map_listing {
	struct process_table *table;
	struct live_process *process;
	struct pmclog_record map_in;
};

static void
log_if_missing(void *context, const struct map_entry *mapped)
{
	struct map_listing *listing = context;
	struct process_table *table = listing->table;

	listing->map_in.start = mapped->start;
	listing->map_in.text = mapped->path;
	if (listing->process == NULL) {
		if (table_count(&table->kernel_starts, &mapped->start,
			sizeof(mapped->start)) == 0)
			log_kernel_file(table, &listing->map_in);
	} else if (regions_find(&listing->process->regions, mapped->start) ==
	    NULL) {
		files_log_map_in(table, listing->process, &listing->map_in, "");
	}
}

void
files_log_missing(struct process_table *table, struct live_process *process,
    uint64_t time)
{
	struct map_listing listing = { .table = table,
		.process = process,
		.map_in = { .type = PMCLOG_TYPE_MAP_IN,
		    .time = time,
		    .pid = process == NULL ? PMCLOG_KERNEL_PID :
					     process->pid } };

	table->inspector->list_mappings(listing.map_in.pid, log_if_missing,
	    &listing);
}

void
files_unmap(struct regions *regions, const struct pmclog_record *map_out)
{
	struct region *region;
	uint64_t pc = map_out->start;

	while ((region = regions_from(regions, pc)) != NULL &&
	    region->start < map_out->end) {
		pc = region->end;
		if (region->start >= map_out->start)
			regions_remove(regions, region);
	}
}
