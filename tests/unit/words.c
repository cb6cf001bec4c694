// SPDX-License-Identifier: GPL-2.0
/* Numbers and text, as they are typed and as they are shown. */
#include <errno.h>
#include <locale.h>

#include "cli/values.h"
#include "unit.h"
#include "util/text.h"
#include "view/units.h"

TEST(times_as_people_type_them)
{
	static const struct {
		const char *text;
		int err;
		uint64_t ns;
	} cases[] = {
		{ "5", 0, 5 * NS_PER_S },
		{ "1.5s", 0, 1500 * NS_PER_MS },
		{ " 200 MS\r\n", 0, 200 * NS_PER_MS },
		{ ".1", 0, 100 * NS_PER_MS },
		{ "2m", 0, 120 * NS_PER_S },
		{ "7\u00b5s", 0, 7000 },
		{ "1d", 0, 86400 * NS_PER_S },
		{ "0.000000001", 0, 1 },
		{ "", -EINVAL, 0 },
		{ "-1", -EINVAL, 0 },
		{ "1e3", -EINVAL, 0 },
		{ "0x10", -EINVAL, 0 },
		{ "inf", -EINVAL, 0 },
		{ "1,5", -EINVAL, 0 },
		{ "1.2.3", -EINVAL, 0 },
		{ "1m30s", -EINVAL, 0 },
		{ "ms", -EINVAL, 0 },
		{ "99999999999d", -ERANGE, 0 },
	};
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ns = 0;
		assert_int_equal(parse_time(cases[i].text, NS_PER_S, &ns), cases[i].err);
		assert_int_equal(ns, cases[i].ns);
	}
	assert_int_equal(parse_time("1000", 0, &ns), -EDOM);
	assert_int_equal(parse_time("0", 0, &ns), 0);
}

TEST(shown_times_are_short_and_read_back_within_rounding)
{
	for (int i = 0; i < 20000; i++) {
		uint64_t ns = random_ns() << random_below(12), again;
		const char *text = format_ns(NUMBER_BUFFER, ns);

		assert_in_range(strlen(text), 3, 7);
		assert_int_equal(parse_time(text, 0, &again), 0);
		assert_in_range(again, ns - ns / 20, ns + ns / 20);
	}
}

TEST(shown_times_round_as_printf_does)
{
	for (uint64_t ns = 1000; ns < 999500; ns += 25) {
		char *expected = xasprintf("%.*f us", ns < 9950, (double)ns / NS_PER_US);

		assert_owned_text(expected, format_ns(NUMBER_BUFFER, ns));
	}
}

TEST(units_change_where_rounding_would_give_1000)
{
	assert_string_equal(format_ns(NUMBER_BUFFER, 999), "999 ns");
	assert_string_equal(format_ns(NUMBER_BUFFER, 9949), "9.9 us");
	assert_string_equal(format_ns(NUMBER_BUFFER, 9960), "10 us");
	assert_string_equal(format_ns(NUMBER_BUFFER, 999499), "999 us");
	assert_string_equal(format_ns(NUMBER_BUFFER, 999500), "1.0 ms");
	assert_string_equal(format_scaled(NUMBER_BUFFER, 999.6), "1.0k");
	assert_string_equal(format_scaled(NUMBER_BUFFER, 0.01), "<0.1");
	assert_string_equal(format_percent(NUMBER_BUFFER, 0), "0.0");
	assert_string_equal(format_instant(NUMBER_BUFFER, 4999), "0.000004");
	assert_string_equal(format_fixed(NUMBER_BUFFER, UINT64_MAX, 0), "18446744073709551615");
	assert_string_equal(format_date(NUMBER_BUFFER, 86400120 * NS_PER_MS),
			    "1970-01-02T00:00:00.120Z");
}

TEST(names_stay_text)
{
	assert_non_null(setlocale(LC_CTYPE, "C"));
	assert_owned_text(text_printable("caf\u00e9"), "caf\\xc3\\xa9");
	assert_owned_text(text_utf8("caf\u00e9"), "caf\u00e9");
	assert_owned_text(text_cut("abcdef", 4), "abc~");
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_owned_text(text_printable("caf\u00e9\033[0m\n\xff"), "caf\u00e9\\x1b[0m\\x0a\\xff");
	assert_owned_text(text_utf8("\xc0\x80 \xed\xa0\x80 \xe7\xbd"),
			  "\\xc0\\x80 \\xed\\xa0\\x80 \\xe7\\xbd");
	assert_owned_text(text_visible("a\tb\x7f"), "a\\x09b\\x7f");
	assert_int_equal(text_width("\u7f51\u5361e\u0301"), 5);
	assert_owned_text(text_cut("\u7f51\u5361\u7f51", 4), "\u7f51\u2026");
}

TEST(any_bytes_become_valid_and_fit_when_cut)
{
	static const char bytes[] = "a \033\n\x7f\x80\x9b\xa9\xbd\xc2\xc3\xe7\xed\xf0\xf4\x91\xff";

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int round = 0; round < 5000; round++) {
		char raw[12] = { 0 }, *valid, *shown, *cut;
		int width = (int)random_below(12);

		for (uint64_t i = 0, length = random_below(sizeof(raw)); i < length; i++)
			raw[i] = bytes[random_below(strlen(bytes))];
		valid = text_utf8(raw);
		shown = text_printable(raw);
		cut = text_cut(shown, width);
		assert_int_not_equal(mbstowcs(NULL, valid, 0), (size_t)-1);
		assert_null(strpbrk(shown, "\033\n\x7f"));
		assert_in_range(text_width(cut), 0, width);
		/* So a name looks the same live and from a saved file. */
		assert_owned_text(text_printable(valid), shown);
		assert_owned_text(text_printable(cut), cut);
		free(valid);
		free(shown);
		free(cut);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times_as_people_type_them),
		cmocka_unit_test(shown_times_are_short_and_read_back_within_rounding),
		cmocka_unit_test(shown_times_round_as_printf_does),
		cmocka_unit_test(units_change_where_rounding_would_give_1000),
		cmocka_unit_test(names_stay_text),
		cmocka_unit_test(any_bytes_become_valid_and_fit_when_cut),
	};

	return cmocka_run_group_tests_name("words", tests, NULL, NULL);
}
