/* SPDX-License-Identifier: GPL-2.0 */
/* Classes of kernel work, as user space sees them. A set of classes is a mask of CLASS_BIT(). */
#pragma once

#include <stdbool.h>

#include "bpf/classes.h"

#define ALL_CLASSES (CLASS_BIT(NR_CLASSES) - 1)

/* The classes that count in totals. */
#define KERNEL_CLASSES (0 WORK_CLASSES(OR_IF_KERNEL_WORK))
#define OR_IF_KERNEL_WORK(constant, name, traits, ...) /* NOLINTNEXTLINE(*-macro-parentheses) */ \
	| ((traits)&IS_KERNEL_WORK ? CLASS_BIT(CLASS_##constant) : 0)

/* The classes whose works are the handlers of IRQ lines, and so may have a device. */
#define LINE_CLASSES (CLASS_BIT(CLASS_IRQ) | CLASS_BIT(CLASS_IRQ_THREAD))

#define for_each_class(class, mask)                                      \
	for (enum work_class class = 0; (class) < NR_CLASSES; (class)++) \
		if (CLASS_BIT(class) & (mask))

const char *class_name(enum work_class class);
const char *class_description(enum work_class class);
bool class_has(enum work_class class, unsigned int trait);
unsigned int classes_with(unsigned int trait);

/* The class of this name, in any letter case, or -ENOENT. */
int class_find(const char *name);
