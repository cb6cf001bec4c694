/* SPDX-License-Identifier: GPL-2.0 */
/* The words that an option accepts. */
#pragma once

#include <stddef.h>

/* Gives each word in turn, and NULL past the last. */
typedef const char *choice_fn(size_t index);

/* The classes, and then "all". */
const char *class_choice(size_t index);

/* The keys of --by, and then "none". */
const char *key_choice(size_t index);

/* The index of this word, however it is spelled, or -ENOENT. The function may be NULL. */
int choices_find(choice_fn *choice, const char *word);

/* All of them, as "a, b, c". Free it. */
char *choices_list(choice_fn *choice);
