// SPDX-License-Identifier: GPL-2.0
#include "format/formats.h"

#define FORMAT_ADDRESS(name) &name##_format,

static const struct format *const formats[] = { FORMATS(FORMAT_ADDRESS) };

const struct format *format_at(size_t index)
{
	return index < ARRAY_SIZE(formats) ? formats[index] : NULL;
}

const char *format_name(size_t index)
{
	return format_at(index) ? format_at(index)->name : NULL;
}
