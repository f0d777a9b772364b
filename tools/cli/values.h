/* SPDX-License-Identifier: BSD-2-Clause */
/* The kinds of value that options take. */
#pragma once

#include "options.h"

struct amount {
	bool is_given, has_percent_sign;
	double value;
};

/* Each with the type of member that it fills. */
parse_function parse_flag;	 /* bool */
parse_function parse_text;	 /* a string, given once */
parse_function parse_word;	 /* struct words, to which each use adds */
parse_function parse_place;	 /* the same, newest first; may be empty */
parse_function parse_words;	 /* struct words, from a list with commas */
parse_function parse_path_pair;	 /* struct words, each of them FROM=TO */
parse_function parse_number;	 /* unsigned */
parse_function parse_ranges;	 /* struct ranges, from a list with commas */
parse_function parse_time;	 /* struct offset_in_time */
parse_function parse_seconds;	 /* double */
parse_function parse_size;	 /* uint64_t */
parse_function parse_frequency;	 /* uint64_t */
parse_function parse_percent;	 /* struct amount */
parse_function parse_width;	 /* the same, in pixels or with a % */
parse_function parse_event_name; /* struct event_names */
