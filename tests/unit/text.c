/* Strings and numbers as the formats write them. */
#include <inttypes.h>
#include <stdio.h>

#include "tools/formats/digits.h"
#include "tools/formats/escape.h"

#include "unit.h"

static void
assert_within(enum dialect dialect, const char *string, size_t columns,
    const char *wanted)
{
	struct outbuf out = { OUTBUF_IN_MEMORY };

	outbuf_escape_within(&out, dialect, string, columns);
	outbuf_put(&out, "", 1);
	assert_string_equal(out.bytes, wanted);
	free(out.bytes);
}

static void
assert_escaped(enum dialect dialect, const char *string, const char *wanted)
{
	assert_within(dialect, string, SIZE_MAX, wanted);
}

TEST(each_dialect_hides_its_own_syntax)
{
	const char *name = "<a&\"\\;\n\033é";

	assert_escaped(DIALECT_RAW, name, name);
	assert_escaped(DIALECT_TERMINAL, name, "<a&\"\\;\\x0a\\x1bé");
	assert_escaped(DIALECT_FOLDED, name, "<a&\"\\:\\x0a\\x1bé");
	assert_escaped(DIALECT_XML, name, "&lt;a&amp;&quot;\\;\\x0a\\x1bé");
	assert_escaped(DIALECT_JSON, name, "<a&\\\"\\\\;\\u000a\\u001bé");
}

TEST(what_is_not_utf8_is_spelled_out)
{
	assert_escaped(DIALECT_JSON, "a\xff", "a\\ufffd");
	assert_escaped(DIALECT_XML, "\xc0\xaf", "\\xc0\\xaf"); /* overlong */
	assert_escaped(DIALECT_XML, "\xed\xa0\x80", "\\xed\\xa0\\x80");
	assert_escaped(DIALECT_XML, "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80");
	assert_escaped(DIALECT_XML, "\xe2\x82", "\\xe2\\x82"); /* cut */
	assert_escaped(DIALECT_XML, "\xef\xbf\xbf", "\\xef\\xbf\\xbf");
	assert_escaped(DIALECT_TERMINAL, "\xc2\x9b", "\\xc2\\x9b"); /* CSI */
	assert_escaped(DIALECT_XML, "\xf0\x9f\x94\xa5", "\xf0\x9f\x94\xa5");
}

TEST(a_cut_falls_between_characters)
{
	assert_within(DIALECT_XML, "abcde", 5, "abcde");
	assert_within(DIALECT_XML, "abcdef", 5, "abc..");
	assert_within(DIALECT_XML, "a<bcdef", 4, "a&lt;..");
	assert_within(DIALECT_XML, "日本語", 5, "日..");
	assert_within(DIALECT_XML, "a\001bcd", 6, "a..");
}

static void
assert_digits(uint64_t value)
{
	char got[5 * DIGITS_MAX], wanted[5 * DIGITS_MAX], *at = got;

	at = put_hex64(put_hex(at, value), value);
	*put_signed(put_unsigned(at, value), (int64_t)value) = '\0';
	snprintf(wanted, sizeof(wanted),
	    "%" PRIx64 "%016" PRIx64 "%" PRIu64 "%" PRId64, value, value, value,
	    (int64_t)value);
	assert_string_equal(got, wanted);
}

TEST(numbers_are_as_printf_has_them)
{
	for (int shift = 0; shift < 64; shift++) {
		assert_digits((uint64_t)1 << shift);
		assert_digits(UINT64_MAX >> shift);
		assert_digits(0x0123456789abcdefU >> shift);
	}
}

TEST(hundredths_are_rounded_as_printf_does)
{
	static const double odd[] = { -0.0, -1.5, 1e7, 1e300, INFINITY, NAN };
	struct outbuf out = { OUTBUF_IN_MEMORY };
	char wanted[400];

	for (size_t i = 0; i < 200000 + nitems(odd); i++) {
		double value = i < nitems(odd) ? odd[i] : (double)i / 1600;

		snprintf(wanted, sizeof(wanted), "%.2f", value);
		out.size = 0;
		outbuf_hundredths(&out, value);
		assert_string_equal(outbuf_string(&out), wanted);
	}
	free(out.bytes);
}

TEST(printed_text_may_outgrow_its_room)
{
	struct outbuf out = { OUTBUF_IN_MEMORY };

	outbuf_printf(&out, "a%s", "b");
	outbuf_printf(&out, "%*d", 200000, 7);
	assert_int_equal(out.size, 200002);
	assert_memory_equal(out.bytes, "ab ", 3);
	assert_int_equal(out.bytes[200001], '7');
	free(out.bytes);
}

RUN_TESTS(cmocka_unit_test(hundredths_are_rounded_as_printf_does),
    cmocka_unit_test(printed_text_may_outgrow_its_room),
    cmocka_unit_test(each_dialect_hides_its_own_syntax),
    cmocka_unit_test(what_is_not_utf8_is_spelled_out),
    cmocka_unit_test(a_cut_falls_between_characters),
    cmocka_unit_test(numbers_are_as_printf_has_them))
