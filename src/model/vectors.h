/* SPDX-License-Identifier: GPL-2.0 */
/* The works that the kernel knows only by number: softirqs, and x86's system vectors. */
#pragma once

#include <stddef.h>

#include "model/work.h"

/* The name of this softirq or system vector, or NULL. */
const char *vector_name(enum work_class class, unsigned int number);

/* Each of them as a pattern for work_intern(), to be searched by name; NULL past the last. */
const struct work *vector_at(size_t index);

/* What a CPU does in this vector, in plain words: "receiving packets". NULL for any other work. */
const char *vector_words(const struct work *work);
