/* SPDX-License-Identifier: BSD-2-Clause */
/* What each process and thread was called, and its jail, through time. */
#pragma once

#include "libimage/timeline/interval.h"
#include "libpmclog/support/table.h"
#include "pmclog.h"

/* The kernel cuts names to this many bytes. */
#define NAME_LENGTH_MAX 19

/* A longer name of a jail is cut. */
#define JAIL_LENGTH_MAX 71

/* Labels for a process in no jail, and for one whose jail is not in the log. */
#define HOST_JAIL "[host]"
#define UNKNOWN_JAIL "[unknown jail]"

/* Each distinct name has a number. This one means no name. */
#define NO_NAME 0

/* Start with all zero. Once it is built, threads may share it. */
struct task_names {
	const struct pmclog_file *log;
	struct table texts;
	struct table jails;    /* their names */
	struct table programs; /* their paths */
	struct table ids; /* of processes and threads, each a row of pasts */
	struct past *pasts;
	uint32_t records;
};

/* Returns false if out of memory. Release the names either way. */
bool task_names_build(struct task_names *names, const struct pmclog_file *log);
void task_names_release(struct task_names *names);

/* The names under which a record's pid and tid ran at its moment. */
uint32_t name_of_process(const struct task_names *names,
    const struct pmclog_record *record);
uint32_t name_of_thread(const struct task_names *names,
    const struct pmclog_record *record);

/* The row in `jails` for the process of `record`, or NO_NAME if not known. */
uint32_t jail_of_process(const struct task_names *names,
    const struct pmclog_record *record);

/* While the names and the jail of the pid and tid of `record` stay the same. */
struct interval task_names_interval(const struct task_names *names,
    const struct pmclog_record *record);

/* The text has JAIL_LENGTH_MAX + 1 bytes. It is empty for NO_NAME. */
static inline const char *
jail_text(const struct task_names *names, uint32_t number)
{
	return (table_key(&names->jails, number));
}

/* What is shown for the text of a jail. */
static inline const char *
jail_label(const char *text)
{
	return (text[0] == '\0' ? UNKNOWN_JAIL : text);
}

/* Whether some process is noted to be in a jail. */
bool task_names_have_jails(const struct task_names *names);

/* The kernel logs a program by any of its hard links. */
struct process_names {
	uint32_t name;
	bool is_of_file; /* so it may not be the name that the process ran as */
	uint32_t alias;	 /* that name, if the log shows it; or NO_NAME */
	uint32_t program; /* a row of `programs`; that of NO_NAME is empty */
};

struct process_names names_of_process(const struct task_names *names,
    const struct pmclog_record *record);

/* The number of a name, or TABLE_NO_ROW. */
uint32_t task_names_find(const struct task_names *names, const char *text);

/* The number is below texts.row_count. NO_NAME is empty. */
static inline const char *
name_text(const struct task_names *names, uint32_t number)
{
	return (table_key(&names->texts, number));
}
