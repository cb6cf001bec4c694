// SPDX-License-Identifier: GPL-2.0
#include "model/class.h"

#include <errno.h>

#include "util/text.h"

#define CLASS_ROW(constant, name, traits, description) { #name, traits, description },

static const struct {
	const char *name;
	unsigned int traits;
	const char *description;
} classes[] = { WORK_CLASSES(CLASS_ROW) };

const char *class_name(enum work_class class)
{
	return classes[class].name;
}

const char *class_description(enum work_class class)
{
	return classes[class].description;
}

bool class_has(enum work_class class, unsigned int trait)
{
	return classes[class].traits & trait;
}

unsigned int classes_with(unsigned int trait)
{
	unsigned int mask = 0;

	for_each_class(class, ALL_CLASSES)
		mask |= class_has(class, trait) ? CLASS_BIT(class) : 0;
	return mask;
}

int class_find(const char *name)
{
	for_each_class(class, ALL_CLASSES)
		if (text_same_word(name, class_name(class)))
			return (int)class;
	return -ENOENT;
}
