// SPDX-License-Identifier: GPL-2.0
#include "cli/choices.h"

#include <errno.h>

#include "model/work.h"
#include "util/text.h"

const char *class_choice(size_t index)
{
	if (index == NR_CLASSES)
		return "all";
	return index < NR_CLASSES ? class_name(index) : NULL;
}

const char *key_choice(size_t index)
{
	return index == NR_BY_KEYS ? "none" : by_name(index);
}

int choices_find(choice_fn *choice, const char *word)
{
	for (size_t i = 0; choice && choice(i); i++)
		if (text_same_word(word, choice(i)))
			return (int)i;
	return -ENOENT;
}

char *choices_list(choice_fn *choice)
{
	char *list = NULL;

	for (size_t i = 0; choice(i); i++)
		text_append(&list, "%s%s", i ? ", " : "", choice(i));
	return list;
}
