// SPDX-License-Identifier: GPL-2.0
/*
 * Times top's refresh with 256 CPUs and 2,000 works, on a terminal of 200 by 60: all that follows
 * once the tracer has handed over an interval. Usage: top-refresh [COUNT [KEYS]]
 */
#include <locale.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tui/keys.h"
#include "tui/screen.h"
#include "util/base.h"

#define NR_CPUS 256
#define NR_WORKS 2000
#define NR_EVERYWHERE 63 /* works that run on every CPU; each of the rest runs on one */
#define ROOM (2000 + 64 * NR_CPUS)
#define NR_BUCKETS 24
#define WARM_UP HISTORY_LENGTH

/* Others would use the caches between one refresh and the next. */
#define CACHE_BYTES (64 << 20)

static const struct work *works[NR_WORKS];
static unsigned short seed[3] = { 1, 2, 3 };

static uint64_t below(uint64_t limit)
{
	return (uint64_t)nrand48(seed) % limit;
}

static void make_works(void)
{
	for (int i = 0; i < NR_WORKS; i++) {
		char *name = xasprintf("generated_work_%d", i);
		struct work work = { .class = i % 3, .name = name, .number = i };

		if (work.class == CLASS_WORKQUEUE) {
			work.queue = "events";
			work.number = NO_NUMBER;
		}
		works[i] = work_intern(&work);
		free(name);
	}
}

static void make_figure(struct figure *figure, int cpu)
{
	unsigned int first = 40 + below(16);
	uint64_t counts[NR_BUCKETS];

	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		counts[i] = 1 + below(20);
		figure->count += counts[i];
		figure->total_ns += counts[i] * bucket_low_ns(first + i);
	}
	histogram_add(&figure->histogram, first, counts, NR_BUCKETS);
	figure->max = (struct maximum){ .ns = bucket_low_ns(first + NR_BUCKETS - 1),
					.cpu = cpu,
					.task = { 100 + cpu, "worker" } };
}

static void make_row(struct interval *interval, const struct work *work, int cpu)
{
	struct row *row = interval_row(interval, work, cpu);

	make_figure(&row->run, cpu);
	if (class_has(work->class, HAS_DELAY))
		make_figure(&row->delay, cpu);
	row->count = row->run.count;
	row->cpu_ns = row->run.total_ns;
	row_add_share(row, &(struct cpu_share){ cpu, row->count, row->cpu_ns });
}

/* As on any real machine, some work has just gone quiet. */
static void make_interval(struct interval *interval, const struct scope *scope)
{
	int quiet = NR_EVERYWHERE + (int)below(NR_WORKS - NR_EVERYWHERE);

	scope_copy(&interval->scope, scope);
	interval->scope.by = BY_CPU;
	interval->elapsed_ns = NS_PER_S;
	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		cpus_add(&interval->online, cpu);
		for (int i = 0; i < NR_EVERYWHERE; i++)
			make_row(interval, works[i], cpu);
		for (int i = NR_EVERYWHERE + cpu; i < NR_WORKS; i += NR_CPUS)
			if (i != quiet)
				make_row(interval, works[i], cpu);
	}
}

static void spoil_caches(void)
{
	static volatile char ballast[CACHE_BYTES];

	for (size_t i = 0; i < sizeof(ballast); i += 64)
		ballast[i]++;
}

static uint64_t refresh(struct ui *ui)
{
	struct interval interval = { 0 };
	uint64_t start_ns;

	if (ui->player->seq >= WARM_UP - 1)
		spoil_caches();
	make_interval(&interval, &ui->player->scope);
	start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	player_show(ui->player, &interval, ui->player->seq + 1);
	screen_draw(ui);
	return clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns;
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static int measure(int result_fd, size_t count, const char *keys)
{
	static const struct player_ops ops;
	struct config config = { .scope = { .classes = classes_with(IS_DEFAULT), .delay = true },
				 .max_rows = ROOM };
	uint64_t *times_ns;
	struct player player;
	struct feed *feed;
	struct ui ui;

	setenv("TERM", "xterm-256color", 1);
	setlocale(LC_CTYPE, "C.UTF-8");
	make_works();
	if (feed_open(&feed, &config))
		return 1;
	player_init(&player, &ops, feed);
	if (ui_init(&ui, &player, &config) || terminal_open())
		return 1;
	refresh(&ui);
	for (; *keys; keys++)
		keys_handle(&ui, &(struct input){ .key = *keys });
	while (player.seq < WARM_UP - 1)
		refresh(&ui);
	times_ns = xcalloc(count, sizeof(*times_ns));
	for (size_t i = 0; i < count; i++)
		times_ns[i] = refresh(&ui);
	terminal_close();
	qsort(times_ns, count, sizeof(*times_ns), compare_times);
	dprintf(result_fd, "{\"cpus\": %d, \"rows\": %zu, \"lines\": %zu, \"median_ns\": %llu}\n",
		cpus_count(&player.latest.online), player.latest.nr_rows, ui.tree.nr_lines,
		(unsigned long long)times_ns[count / 2]);
	free(times_ns);
	return 0;
}

int main(int argc, char **argv)
{
	size_t count = MAX(argc > 1 ? strtoul(argv[1], NULL, 10) : 21, 1);
	int result_fd = dup(STDOUT_FILENO), terminal, status;
	pid_t pid =
		forkpty(&terminal, NULL, NULL, &(struct winsize){ .ws_row = 60, .ws_col = 200 });
	char drawn[4096];

	if (!pid)
		return measure(result_fd, count, argc > 2 ? argv[2] : "");
	while (pid > 0 && read(terminal, drawn, sizeof(drawn)) > 0)
		continue;
	return pid < 0 || wait(&status) < 0 || status;
}
