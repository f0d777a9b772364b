/* Gives each key its effect. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "keys.h"

static const char *
toggle(bool *flag, const char *on, const char *off)
{
	return ((*flag = !*flag) ? on : off);
}

/* While an event's counters are merged, its first stands for them all. */
static const char *
show_next(struct screen *screen, const struct table *groups)
{
	struct stat_style *stat = &screen->analysis->stat;
	uint32_t *first = labels_first_alike(groups, false);

	if (first == NULL)
		outbuf_fail(screen->out, ENOMEM);
	if (first != NULL && groups->row_count > 0) {
		if (!stat->splits_events)
			stat->counter = first[stat->counter];
		do
			stat->counter = (stat->counter + 1) % groups->row_count;
		while (!stat->splits_events &&
		    first[stat->counter] != stat->counter);
	}
	free(first);
	return ("switching to the next PMC");
}

static const char *
switch_view(struct screen *screen)
{
	bool to_tree = screen->view == stat_top_write;

	screen->view = to_tree ? stat_top_tree_write : stat_top_write;
	return (to_tree ? "switching to calltree" : "switching to callgraph");
}

static const char *
effect_of(struct controls *controls, struct screen *screen,
    const struct table *groups, char key)
{
	struct stat_style *stat = &screen->analysis->stat;

	switch (key) {
	case 'q':
		controls->quits = true;
		return ("exiting");
	case ' ':
		return (toggle(&controls->is_paused, "paused; space goes on",
		    "going on"));
	case 'c':
		controls->awaits_mode = true;
		return ("d for deltas, or a for running totals");
	case 'm':
		return (toggle(&stat->splits_events, "merge off", "merge on"));
	case 'p':
		return (show_next(screen, groups));
	case 'n':
		return (switch_view(screen));
	case 'f':
		return (toggle(&stat->skips_links, "cheap frames as dots",
		    "cheap frames by name"));
	case 'A':
		return (toggle(&stat->leaf_addresses, "addresses on",
		    "addresses off"));
	case 'I':
		return (toggle(&stat->leaf_offsets, "offsets on",
		    "offsets off"));
	default:
		return ("the keys are q, space, c, m, p, n, f, A and I");
	}
}

void
keys_press(struct controls *controls, struct screen *screen,
    const struct table *groups, char key)
{
	bool sets_mode = controls->awaits_mode && (key == 'a' || key == 'd');
	const char *effect = key == 'a' ? "running totals" : "deltas";

	controls->awaits_mode = false;
	if (sets_mode)
		controls->accumulates = key == 'a';
	else
		effect = effect_of(controls, screen, groups, key);
	snprintf(screen->message, sizeof(screen->message), "Key: %c => %s",
	    sets_mode ? 'c' : key, effect);
}
