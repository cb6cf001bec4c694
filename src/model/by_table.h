/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The keys of --by. The tables here drive the option, a row's identity, the columns, JSON, the
 * Prometheus labels, diff and top. A set of keys is a mask of BY_* bits, and work.h walks one.
 */
#pragma once

/* The type of a key's value, which says how it is compared, shown and saved. */
enum value_type {
	VALUE_NONE,   /* the key has no member of its own */
	VALUE_TEXT,   /* const char * */
	VALUE_STACK,  /* const char *, with a newline after each function */
	VALUE_TASK,   /* struct task */
	VALUE_CGROUP, /* struct cgroup */
	VALUE_SOURCE, /* struct source */
};

/* Flags of a key. */
#define KEY_NEEDS_RAISE (1U << 0) /* it describes who raised the work, so it needs delays */

/*
 * The keys that split a work's row by whom it is blamed on. The kernel makes these splits, and
 * only when asked. The member is of struct blame, and its name is also the JSON key and the
 * Prometheus label. The title is that of the key's panel in top.
 *
 * X(constant, name, member, type, flags, column heading, title, help)
 */
#define BLAME_KEYS(X)                                                                     \
	X(TASK, "task", task, VALUE_TASK, 0, "TASK", "Displaced",                         \
	  "The process that it took the CPU from")                                        \
	X(CGROUP, "cgroup", cgroup, VALUE_CGROUP, 0, "CGROUP", "Displaced cgroup",        \
	  "The cgroup of that process")                                                   \
	X(SOURCE, "source", source, VALUE_SOURCE, KEY_NEEDS_RAISE, "SOURCE", "Raised by", \
	  "The process or work that raised it")                                           \
	X(SOURCE_CGROUP, "source-cgroup", source_cgroup, VALUE_CGROUP, KEY_NEEDS_RAISE,   \
	  "SOURCE CGROUP", "Raised by cgroup", "The cgroup that raised it")               \
	X(SOURCE_STACK, "source-stack", source_stack, VALUE_STACK, KEY_NEEDS_RAISE,       \
	  "SOURCE STACK", "Raised from", "The kernel stack that raised it")

/*
 * The keys that sum several works in one row, which then has no name. --by class is one too, and
 * keeps nothing but the class. Each of these also keeps one text of struct work. --by device
 * alone leaves the works that have no device as they are.
 *
 * X(constant, name, member)
 */
#define SUM_KEYS(X) X(QUEUE, "queue", queue) X(DEVICE, "device", device)

#define KEY_INDEX(constant, ...) BY_INDEX_##constant,
#define KEY_BIT(constant, ...) BY_##constant = 1 << BY_INDEX_##constant,
#define OR_KEY(constant, ...) | BY_##constant /* NOLINT(bugprone-macro-parentheses) */
#define OR_KEY_IF_RAISE(constant, name, member, type, flags, ...) \
	| ((flags)&KEY_NEEDS_RAISE ? BY_##constant : 0) /* NOLINT(bugprone-macro-parentheses) */

/* clang-format off */
enum {
	KEY_INDEX(CPU)
	BLAME_KEYS(KEY_INDEX)
	KEY_INDEX(CLASS)
	SUM_KEYS(KEY_INDEX)
	NR_BY_KEYS
};

enum {
	KEY_BIT(CPU)
	BLAME_KEYS(KEY_BIT)
	KEY_BIT(CLASS)
	SUM_KEYS(KEY_BIT)

	BY_BLAME = 0 BLAME_KEYS(OR_KEY),
	/* NOLINTNEXTLINE(misc-redundant-expression): some keys have no flags */
	BY_SOURCES = 0 BLAME_KEYS(OR_KEY_IF_RAISE),
	BY_SUMS = BY_CLASS SUM_KEYS(OR_KEY),
	BY_ALL = (1 << NR_BY_KEYS) - 1,
};
/* clang-format on */
