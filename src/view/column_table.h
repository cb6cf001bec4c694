/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one table of columns, behind --list-fields, -F, -s, --fail-if, tables, CSV and top. It is
 * included twice, with COLUMN() defined to make first enum column_id and then the columns. The
 * getters are in column.c. Whether a column is shown by default is up to layout.c.
 *
 * COLUMN(constant, name, heading, help, how to get its value, other members...)
 */
/* clang-format off */

#define KEY_COLUMN(constant, name, member, type, key_flags, heading, title, help)                  \
	COLUMN(constant, name, heading, help " (--by " name ").", TEXT(get_key),                   \
	       .needs = BY_##constant, .full_text = get_key_for_people,                                   \
	       .flags = COLUMN_IS_KEY | ((type) == VALUE_STACK ? COLUMN_IS_STACK : 0) |            \
			((type) == VALUE_CGROUP ? COLUMN_IS_PATH : 0))

#define EXTRA_COLUMN(constant, class, slot, extra_flags, name, heading, help, ...)                 \
	COLUMN(constant, name, heading, help, EXTRA(class, slot, extra_flags))

#define FIGURE_COLUMNS(NAME, name, noun, delay)                                                    \
	COLUMN(NAME##_COUNT, name ".count", #NAME " COUNT", "How many atoms have a known " noun ".", \
	       STATISTIC(delay, UNIT_COUNT, STAT_COUNT))                                           \
	COLUMN(NAME##_TOTAL, name ".total", #NAME " TOTAL", "The sum of every " noun ".",          \
	       DURATION(delay, STAT_TOTAL))                                                        \
	COLUMN(NAME##_AVG, name ".avg", #NAME " AVG", "The mean " noun ".",                        \
	       DURATION(delay, STAT_AVG))                                                          \
	COLUMN(NAME##_P50, name ".p50", #NAME " P50", "The median " noun ".", DURATION(delay, 500)) \
	COLUMN(NAME##_P90, name ".p90", #NAME " P90",                                              \
	       "The " noun " that 90 % of atoms stay within.", DURATION(delay, 900))               \
	COLUMN(NAME##_P99, name ".p99", #NAME " P99",                                              \
	       "The " noun " that 99 % of atoms stay within.", DURATION(delay, 990))               \
	COLUMN(NAME##_P999, name ".p999", #NAME " P99.9",                                          \
	       "The " noun " that 99.9 % of atoms stay within.", DURATION(delay, 999))             \
	COLUMN(NAME##_MAX, name ".max", #NAME " MAX", "The longest " noun ".",                     \
	       DURATION(delay, STAT_MAX))                                                          \
	COLUMN(NAME##_START, name ".start", #NAME " MAX START",                                    \
	       "When the longest " noun " began, by perf's clock.",                                \
	       STATISTIC(delay, UNIT_INSTANT, STAT_START))                                         \
	COLUMN(NAME##_END, name ".end", #NAME " MAX END", "When the longest " noun " ended.",      \
	       STATISTIC(delay, UNIT_INSTANT, STAT_END))                                           \
	COLUMN(NAME##_CPU, name ".cpu", #NAME " MAX CPU",                                          \
	       "The CPU of the atom with the longest " noun ".",                                   \
	       STATISTIC(delay, UNIT_COUNT, STAT_CPU))                                             \
	COLUMN(NAME##_TASK, name ".task", #NAME " MAX TASK",                                       \
	       "The task that had the CPU before that atom.", TEXT(get_max_task), .flags = (delay))

COLUMN(CLASS, "class", "CLASS", "The kind of kernel work.", TEXT(get_class))
COLUMN(NAME, "name", "NAME", "The handler, vector, function, device or task.", TEXT(get_name),
       .full_text = get_full_name)
COLUMN(NUMBER, "number", "NUMBER", "The IRQ line, softirq vector or thread id.",
       NUMBER(UNIT_COUNT, get_number))
COLUMN(MODULE, "module", "MODULE", "The kernel module that the function is in.", TEXT(get_module))
COLUMN(QUEUE, "queue", "QUEUE", "The workqueue that the item ran on.", TEXT(get_queue))
COLUMN(PARENT, "parent", "PARENT", "The work whose CPU time includes this one's.", TEXT(get_parent))
COLUMN(CPUS, "cpus", "CPUS", "The CPUs that it ran on.", TEXT(get_cpus))
BLAME_KEYS(KEY_COLUMN)
COLUMN(COUNT, "count", "COUNT", "How many atoms finished.", NUMBER(UNIT_COUNT, get_count))
COLUMN(RATE, "rate", "COUNT/s", "How many atoms finished each second.",
       NUMBER(UNIT_SCALED, get_rate))
COLUMN(CPU, "cpu", "CPU TIME", "Time on a CPU, without interruptions or sleep.",
       NUMBER(UNIT_NS, get_cpu_time), .flags = COLUMN_IS_CPU_TIME)
COLUMN(PERCENT, "percent", "%CPU", "That time as a percentage of one CPU.",
       NUMBER(UNIT_PERCENT, get_percent), .flags = COLUMN_IS_CPU_TIME)
COLUMN(CPU_AVG, "cpu.avg", "CPU AVG", "The mean CPU time of an atom.",
       NUMBER(UNIT_NS, get_cpu_avg), .flags = COLUMN_IS_DURATION)
FIGURE_COLUMNS(RUN, "run", "run time", 0)
FIGURE_COLUMNS(DELAY, "delay", "delay", COLUMN_OF_DELAY)
COLUMN(DELAY_HOLDER, "delay.holder", "BEHIND",
       "What had the CPU, or the queue, for most of the longest delay.", TEXT(get_holder),
       .flags = COLUMN_OF_DELAY)
COLUMN(DELAY_HOLDER_STACK, "delay.holder-stack", "BEHIND STACK",
       "The kernel stack that the holder was caught in.", TEXT(get_holder_stack),
       .full_text = get_holder_place, .flags = COLUMN_OF_DELAY | COLUMN_IS_STACK)
CLASS_EXTRAS(EXTRA_COLUMN) /* NOLINT(misc-redundant-expression): some have no flags */
COLUMN(CPI, "cpi", "CPI", "Cycles for each instruction (--counters).",
       NUMBER(UNIT_RATIO, get_cpi), .flags = COLUMN_OF_IPC)
COLUMN(IPC, "ipc", "IPC", "Instructions in each cycle (--counters).",
       NUMBER(UNIT_RATIO, get_ipc), .flags = COLUMN_OF_IPC)
COLUMN(DEVICE, "device", "DEVICE", "The device that the IRQ line belongs to.", TEXT(get_device))
COLUMN(DRIVER, "driver", "DRIVER", "That device's driver.", TEXT(get_driver))
COLUMN(LINES, "lines", "LINES", "How many of a device's IRQ lines fired (--by device).",
       NUMBER(UNIT_COUNT, get_nr_lines), .needs = BY_DEVICE)
COLUMN(LINE_SHARE, "line-share", "LINE MAX%",
       "The busiest line's percentage of a device's count (--by device).",
       NUMBER(UNIT_PERCENT, get_line_share), .needs = BY_DEVICE)
COLUMN(CPU_SHARE, "cpu-share", "CPU MAX%", "The busiest CPU's percentage of the count.",
       NUMBER(UNIT_PERCENT, get_cpu_share))
COLUMN(SQUEEZED, "squeezed", "SQUEEZED", "Times that NET_RX ran out of budget with work left.",
       NUMBER(UNIT_COUNT, get_softnet), .classes = CLASS_BIT(CLASS_SOFTIRQ),
       .argument = SOFTNET_SQUEEZED)
COLUMN(DROPPED, "dropped", "DROPPED", "Packets that found a CPU's backlog for NET_RX full.",
       NUMBER(UNIT_COUNT, get_softnet), .classes = CLASS_BIT(CLASS_SOFTIRQ),
       .argument = SOFTNET_DROPPED)
COLUMN(WAKEUPS, "wakeups", "WAKEUPS", "How many atoms ended an idle period of their CPU.",
       NUMBER(UNIT_COUNT, get_wakeups))
COLUMN(LOCAL, "local", "LOCAL", "1 for the calls that a CPU made to itself, and 0 for the others.",
       NUMBER(UNIT_COUNT, get_local), .classes = CLASS_BIT(CLASS_IPI))
COLUMN(CGROUP_NAME, "cgroup-name", "CGROUP NAME",
       "The name of the pod or container that the cgroup is of (--by cgroup).",
       TEXT(get_cgroup_name), .needs = BY_CGROUP, .flags = COLUMN_IS_PATH)
COLUMN(SOURCE_CGROUP_NAME, "source-cgroup-name", "SOURCE CGROUP NAME",
       "The same for the cgroup that raised it (--by source-cgroup).", TEXT(get_cgroup_name),
       .needs = BY_SOURCE_CGROUP, .flags = COLUMN_IS_PATH)
