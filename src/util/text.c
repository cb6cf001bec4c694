// SPDX-License-Identifier: GPL-2.0
#include "util/text.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#define ESCAPE_LEN (sizeof("\\xNN") - 1)

/* The bytes of the character at the start of some text, or 0 if it is not to be shown. */
static size_t printable_length(const char *text, int *width)
{
	mbstate_t state = { 0 };
	wchar_t wide;
	size_t length = mbrtowc(&wide, text, strnlen(text, MB_CUR_MAX), &state);

	if (length == (size_t)-1 || length == (size_t)-2)
		return 0;
	/* A bidirectional control character in a name would also reverse the figures after it. */
	if (wide == 0x61c || wide == 0x200e || wide == 0x200f ||
	    (wide >= 0x202a && wide <= 0x202e) || (wide >= 0x2066 && wide <= 0x2069))
		return 0;
	*width = wcwidth(wide);
	return *width < 0 ? 0 : length;
}

static size_t shown_length(const char *text)
{
	int width;

	return printable_length(text, &width);
}

/*
 * The same for UTF-8, which the C library decodes only when it is the locale's own. The controls
 * from 0x80 to 0x9f count as bad: JSON does not escape them, and terminals obey them.
 */
static size_t utf8_length(const char *text)
{
	static const unsigned int lowest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length = __builtin_clz(~((unsigned int)bytes[0] << 24));
	unsigned int code = bytes[0] & 0xff >> length;

	if (!length)
		return 1;
	if (length == 1 || length > 4)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < lowest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

static size_t visible_length(const char *text)
{
	return (unsigned char)*text < ' ' || *text == 0x7f ? 0 : utf8_length(text);
}

static char *escape(const char *raw, size_t (*good_length)(const char *text))
{
	char *text, *at;

	if (text_is_plain(raw))
		return xstrdup(raw);
	text = at = xcalloc(strlen(raw) + 1, ESCAPE_LEN);
	while (*raw) {
		size_t length = good_length(raw);

		if (length)
			at = mempcpy(at, raw, length);
		else
			at += sprintf(at, "\\x%02x", (unsigned char)*raw);
		raw += MAX(length, 1);
	}
	return text;
}

char *text_printable(const char *raw)
{
	return escape(raw, shown_length);
}

char *text_utf8(const char *raw)
{
	return escape(raw, utf8_length);
}

char *text_visible(const char *raw)
{
	return escape(raw, visible_length);
}

bool text_is_plain(const char *raw)
{
	while (*raw >= ' ' && *raw <= '~')
		raw++;
	return !*raw;
}

/* Returns how many bytes of the text fit in *cells, and sets *cells to the cells that they use. */
static size_t measure(const char *text, int *cells)
{
	size_t at = 0;
	int used = 0;

	while (text[at]) {
		int width = 1;
		size_t length = (text[at] & 0x80) ? printable_length(text + at, &width) : 1;

		width = length ? width : 1;
		if (used + width > *cells)
			break;
		used += width;
		at += MAX(length, 1);
	}
	*cells = used;
	return at;
}

int text_width(const char *text)
{
	int cells = INT_MAX;

	measure(text, &cells);
	return cells;
}

char *text_cut(const char *text, int width)
{
	int cells = width - 1;

	if (text_width(text) <= width)
		return xstrdup(text);
	if (width <= 0)
		return xstrdup("");
	return xasprintf("%.*s%s", (int)measure(text, &cells), text,
			 text_has_unicode() ? "\u2026" : "~");
}

char *text_cut_left(const char *text, int width)
{
	int excess = text_width(text) - width + 1;

	if (excess <= 1 || width <= 0)
		return text_cut(text, width);
	/* A wide character may straddle the cut, and then it goes too. */
	for (int asked = excess;; asked++) {
		int cells = asked;
		size_t skipped = measure(text, &cells);

		if (cells >= excess)
			return xasprintf("%s%s", text_has_unicode() ? "\u2026" : "~",
					 text + skipped);
	}
}

bool text_has_unicode(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

void text_append(char **text, const char *format, ...)
{
	size_t length = *text ? strlen(*text) : 0, more;
	va_list args;

	va_start(args, format);
	more = vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	*text = xreallocarray(*text, length + more, 1);
	va_start(args, format);
	vsnprintf(*text + length, more, format, args);
	va_end(args);
}

/* The last space up to text[fits], or one that ends a clause shortly before it. */
static const char *find_break(const char *text, size_t fits)
{
	for (size_t at = fits; at > fits * 2 / 3; at--)
		if (text[at] == ' ' && strchr(",;.", text[at - 1]))
			return text + at;
	return memrchr(text, ' ', fits + 1);
}

void text_wrap(FILE *file, const char *text, int indent, int width)
{
	for (;;) {
		int cells = width > indent ? width - indent : INT_MAX;
		size_t fits = measure(text, &cells);
		const char *end = text[fits] ? find_break(text, fits) : NULL;

		if (!end)
			end = strchrnul(text + fits, ' ');
		fprintf(file, "%.*s\n", (int)(end - text), text);
		text = end + strspn(end, " ");
		if (!*text)
			return;
		fprintf(file, "%*s", indent, "");
	}
}

char *text_trim(char *text)
{
	for (char *end = text + strlen(text); end > text && strchr(SPACES, end[-1]);)
		*--end = '\0';
	return text + strspn(text, SPACES);
}

static int fold(char letter)
{
	return letter == '_' || letter == '.' ? '-' : tolower((unsigned char)letter);
}

bool text_same_word(const char *a, const char *b)
{
	for (; *a && fold(*a) == fold(*b); b++)
		a++;
	return !*a && !*b;
}

char *text_to_key(char *word)
{
	for (char *at = word; (at = strpbrk(at, ".-"));)
		*at = '_';
	return word;
}
