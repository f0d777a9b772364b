/* The three forms of pmclog-stat. Calls return exit statuses. */
#ifndef STAT_FORMS_H
#define STAT_FORMS_H

int pmcstat_main(int argc, char **argv);
int filter_main(int argc, char **argv);
int summary_main(int argc, char **argv);

/*
 * Executes the pmcstat at `path` with `argv`, or reports why not. `path` is
 * NULL if the system has none.
 */
int hand_off(const char *path, char **argv);

#endif
