/* The kinds of value that options take. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "options.h"

struct amount {
	bool is_given, has_percent_sign;
	double value;
};

/* Each with the type of member that it fills. */
take_function take_flag;       /* bool */
take_function take_text;       /* a string, given once */
take_function take_word;       /* struct words, to which each use adds */
take_function take_place;      /* the same, newest first; may be empty */
take_function take_words;      /* struct words, from a list with commas */
take_function take_path_pair;  /* struct words, each of them FROM=TO */
take_function take_number;     /* unsigned */
take_function take_ranges;     /* struct ranges, from a list with commas */
take_function take_time;       /* struct offset_in_time */
take_function take_seconds;    /* double */
take_function take_size;       /* uint64_t */
take_function take_frequency;  /* uint64_t */
take_function take_percent;    /* struct amount */
take_function take_width;      /* the same, in pixels or with a % */
take_function take_event_name; /* struct event_names */

/* Steps over a number in hex or decimal. Returns its end, or NULL. */
const char *scan_hex_or_decimal(const char *text, uint32_t *number);

#endif
