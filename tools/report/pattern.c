/* Names hold + and [, so a name that was pasted must match itself. */
#include <string.h>

#include "pattern.h"

bool
pattern_compile(struct pattern *pattern, const char *text, char *why,
    size_t size)
{
	/* As a set of letters, it would match nearly every name. */
	bool is_unknown = strcmp(text, "[unknown]") == 0;
	int error = regcomp(&pattern->regex,
	    is_unknown ? "^\\[unknown]$" : text, REG_EXTENDED | REG_NOSUB);

	if (error == 0)
		pattern->text = text;
	else
		regerror(error, &pattern->regex, why, size);
	return (error == 0);
}

bool
pattern_matches(const struct pattern *pattern, const char *string)
{
	return (pattern->text != NULL && string != NULL &&
	    (strcmp(pattern->text, string) == 0 ||
		regexec(&pattern->regex, string, 0, NULL, 0) == 0));
}

bool
pattern_matches_name(const struct pattern *pattern, const struct frame *frame)
{
	return (pattern_matches(pattern, frame->name) ||
	    (frame->function.position.file != NULL &&
		pattern_matches(pattern, frame->function.name)));
}

void
pattern_release(struct pattern *pattern)
{
	if (pattern->text != NULL)
		regfree(&pattern->regex);
}
