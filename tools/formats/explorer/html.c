/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The explorer: one HTML file with the samples and the script that shows them.
 * What is wrong with the capture comes first, and needs no script.
 */
#include "tools/formats/advice.h"
#include "tools/formats/caption.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"

#include "payload.h"

#define LOSSES_SHOWN 50
#define LOSSES_OPEN 3 /* a longer list starts folded */

/* The page may load nothing, whatever a name in it says. */
#define POLICY                                             \
	"default-src 'none'; script-src 'unsafe-inline'; " \
	"style-src 'unsafe-inline'; img-src data:"

static const unsigned char script[] = {
#include "explorer/script.inc"
};

static const unsigned char sheet[] = {
#include "explorer/explorer.css.inc"
};

static const unsigned char controls[] = {
#include "explorer/controls.html.inc"
};

static void
start_warning(struct outbuf *out, bool is_base)
{
	outbuf_printf(out, "<details class=\"warning\"><summary>warning: %s",
	    is_base ? "base: " : "");
}

static void
end_with_remedy(struct outbuf *out, const struct pmclog_file *log,
    const struct problem *problem)
{
	struct outbuf remedy = { .fd = OUTBUF_IN_MEMORY };

	describe_remedy(&remedy, log, problem);
	outbuf_puts(out, "</summary><p>");
	outbuf_escape(out, DIALECT_XML, outbuf_string(&remedy));
	outbuf_puts(out, "</p></details>\n");
	outbuf_fail(out, remedy.error);
	free(remedy.bytes);
}

static bool
has_problem(const struct profile *profile, struct problem *problem)
{
	const struct pmclog_file *log = profile->resolver.options.log;
	const struct pmclog_part *part = pmclog_file_part(log, problem->part);

	problem->recorder = recorder_of(log, part);
	return (part_has_problem(part,
	    coverage_end(&profile->coverage, log, problem->part).wild,
	    problem));
}

/* The logs of one side. */
struct side_logs {
	const struct profile *all;
	size_t count, parts;
	bool is_base;
};

/* Of the logs that have a problem of this kind, the first describes it. */
static void
put_problem_of_logs(struct outbuf *out, struct side_logs logs,
    enum problem_kind kind)
{
	const struct pmclog_file *first = NULL;
	struct problem found;
	size_t count = 0;

	for (size_t i = 0; i < logs.count; i++) {
		const struct pmclog_file *log =
		    logs.all[i].resolver.options.log;

		for (uint32_t part = 0; part < pmclog_file_parts(log); part++) {
			struct problem problem = { .kind = kind, .part = part };

			if (has_problem(&logs.all[i], &problem) &&
			    count++ == 0) {
				first = log;
				found = problem;
			}
		}
	}
	if (first == NULL)
		return;
	start_warning(out, logs.is_base);
	if (logs.parts > 1)
		outbuf_printf(out, "in %zu of %zu logs%s: ", count, logs.parts,
		    count > 1 ? ", such as this" : "");
	describe_problem(out, DIALECT_XML, first, &found);
	end_with_remedy(out, first, &found);
}

static void
put_damage(struct outbuf *out, struct side_logs logs)
{
	size_t count = 0;

	for (size_t i = 0; i < logs.count; i++)
		for (size_t j = 0;
		     pmclog_file_flaw(logs.all[i].resolver.options.log, j) !=
		     NULL;
		     j++)
			count++;
	if (count == 0)
		return;
	start_warning(out, logs.is_base);
	outbuf_printf(out,
	    "the log is damaged or cut short in %zu place%s, whose samples are missing"
	    "</summary><p>pmclog-info lists the places.</p></details>\n",
	    count, plural(count));
}

static void
put_naming(struct outbuf *out, const struct unresolved *unresolved,
    bool is_base)
{
	if (unresolved->image_count == 0 && unresolved->empty_chains == 0) {
		outbuf_printf(out, "<p class=\"note\">%s",
		    is_base ? "base: " : "");
		describe_naming(out, unresolved);
		outbuf_puts(out, "</p>\n");
		return;
	}
	outbuf_printf(out, "<details class=\"%s\"%s><summary>%s",
	    unresolved->named < unresolved->samples ? "warning" : "note",
	    unresolved->image_count <= LOSSES_OPEN ? " open" : "",
	    is_base ? "base: " : "");
	describe_naming(out, unresolved);
	outbuf_puts(out, "</summary><ul>");
	for (size_t i = 0; i < unresolved->image_count && i < LOSSES_SHOWN;
	     i++) {
		outbuf_puts(out, "<li>");
		describe_loss(out, DIALECT_XML, &unresolved->images[i]);
	}
	if (unresolved->image_count > LOSSES_SHOWN)
		outbuf_printf(out, "<li>and in %zu more files",
		    unresolved->image_count - LOSSES_SHOWN);
	if (unresolved->empty_chains > 0) {
		outbuf_puts(out, "<li>");
		describe_empty_chains(out, unresolved);
	}
	outbuf_puts(out, "</ul></details>\n");
}

static void
put_side(struct outbuf *out, const struct report_input *side,
    struct side_logs logs)
{
	put_damage(out, logs);
	for (size_t i = 0; i < PART_PROBLEM_KINDS; i++)
		put_problem_of_logs(out, logs, part_problem_kinds[i]);
	for (size_t i = 0; i < side->problems.count; i++) {
		start_warning(out, logs.is_base);
		describe_problem_of_logs(out, DIALECT_XML, &side->problems, i);
		end_with_remedy(out, NULL, &side->problems.all[i]);
	}
	put_naming(out, &side->unresolved, logs.is_base);
}

static void
put_notes(struct outbuf *out, const struct report *report)
{
	const struct profile *next = report->replayable;

	outbuf_puts(out, "<section id=\"notes\" aria-label=\"The capture\">\n");
	for (int i = 0; i <= report_has_base(report); i++) {
		struct side_logs logs = { .all = next, .is_base = i == 1 };

		for (; logs.parts < report->sides[i].logs; logs.count++)
			logs.parts +=
			    pmclog_file_parts((next++)->resolver.options.log);
		put_side(out, &report->sides[i], logs);
	}
	for (size_t i = 0; i < caption_lines(report); i++) {
		outbuf_puts(out, "<p class=\"note\">");
		caption_put_line(out, DIALECT_XML, report, i);
		outbuf_puts(out, "</p>\n");
	}
	outbuf_puts(out, "</section>\n");
}

static void
put_page(struct outbuf *out, const struct cells *cells,
    const struct report *report, const struct view *view)
{
	outbuf_puts(out,
	    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	    "<meta http-equiv=\"Content-Security-Policy\" content=\"" POLICY
	    "\">\n"
	    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	    "<link rel=\"icon\" href=\"data:,\">\n<title>");
	outbuf_escape(out, DIALECT_XML, view->title);
	outbuf_puts(out, "</title>\n<style>\n");
	outbuf_put(out, (const char *)sheet, sizeof(sheet));
	outbuf_puts(out, "</style>\n<h1>");
	outbuf_escape(out, DIALECT_XML, view->title);
	outbuf_puts(out, "</h1>\n");
	put_notes(out, report);
	outbuf_put(out, (const char *)controls, sizeof(controls));
	outbuf_puts(out,
	    "<script id=\"payload\" type=\"application/octet-stream\">");
	payload_put(out, cells, report, view);
	outbuf_puts(out, "</script>\n<script>\n");
	outbuf_put(out, (const char *)script, sizeof(script));
	outbuf_puts(out, "</script>\n</html>\n");
}

void
html_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct format_failure *failure = view->failure;
	struct cells cells;

	failure->error = cells_count(&cells, report, &failure->log);
	if (failure->error.fault != PMCLOG_FAULT_NONE)
		failure->kind = FAILURE_LOG;
	else
		put_page(out, &cells, report, view);
	cells_release(&cells);
}
