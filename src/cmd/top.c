// SPDX-License-Identifier: GPL-2.0
/* top: one loop that plays a deck, takes keys and draws the screen. */
#include "cmd/top.h"

#include <stdlib.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "tui/draw.h"
#include "tui/keys.h"
#include "util/base.h"

/* How often the screen shows progress through a long file. */
#define PROGRESS_NS (100 * NS_PER_MS)

struct top {
	struct run run;
	struct deck *deck;
	struct ui ui;
	char *complaint; /* the last that was logged, to be repeated if it turns out to be final */
};

void player_sum(struct deck *deck, struct interval *sum, const struct interval *next)
{
	feed_sum(((struct player *)deck)->run->feed, sum, next);
}

static void show_message(const char *message, void *context)
{
	struct top *top = context;

	ui_say(&top->ui, "%s", message);
	if (!top->deck->error) {
		free(top->complaint);
		top->complaint = xstrdup(message);
	}
}

/* Tells whether there were any. A change of size comes as a key too. */
static bool take_keys(struct ui *ui)
{
	struct input input;
	bool any = false;

	ui->done |= terminal_is_gone();
	for (; !ui->done && terminal_read(&input); any = true)
		keys_handle(ui, &input);
	return any;
}

static bool count_is_reached(const struct top *top)
{
	const struct deck *deck = top->deck;
	uint64_t count = top->run.config->count;

	if (deck->nr_ticks)
		count = MIN(count, (uint64_t)deck->nr_ticks);
	return count && (uint64_t)deck->tick + 1 >= count;
}

/* Without drift, but with no rush to make up for time that was spent stopped. */
static void schedule(struct deck *deck)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (now_ns - deck->due_ns > deck->period_ns / 10)
		deck->due_ns = now_ns;
	deck->due_ns += deck->period_ns;
}

static void play(struct top *top)
{
	struct deck *deck = top->deck;
	uint64_t drawn_ns = 0;
	bool changed = true;

	while (!top->ui.done) {
		bool busy = deck_is_replay(deck) && deck->ops->catch_up(deck);

		changed |= busy;
		if (changed && (!busy || clock_ns(CLOCK_MONOTONIC) > drawn_ns + PROGRESS_NS)) {
			screen_draw(&top->ui);
			drawn_ns = clock_ns(CLOCK_MONOTONIC);
			changed = false;
		}
		if (run_wait(&top->run, busy ? 0 : deck->due_ns) == RUN_OVER)
			return;
		changed |= take_keys(&top->ui);
		if (clock_ns(CLOCK_MONOTONIC) < deck->due_ns)
			continue;
		if (count_is_reached(top))
			return;
		schedule(deck);
		deck->ops->advance(deck);
		changed = true;
	}
}

static int play_on_terminal(struct top *top)
{
	struct deck *deck = top->deck;
	int err = terminal_open();

	if (err)
		return err;
	top->run.input_fd = terminal_fd();
	/* A replay is played against the clock too, so -d counts from here. */
	top->run.start_ns = top->run.start_ns ?: clock_ns(CLOCK_MONOTONIC);
	deck->period_ns = top->run.config->interval_ns ?: NS_PER_S;
	deck->due_ns = clock_ns(CLOCK_MONOTONIC) +
		       MIN(deck->period_ns, deck_is_replay(deck) ? UINT64_MAX : FIRST_PERIOD_NS);
	log_divert(show_message, top);
	play(top);
	log_divert(NULL, NULL);
	terminal_close();
	return deck->error ? log_fail(deck->error, "%s", top->complaint) : 0;
}

static int print_intervals(const struct config *config)
{
	struct config report = *config;

	report.subcommand = CMD_REPORT;
	report.interval_ns = config->interval_ns ?: NS_PER_S;
	return cmd_report(&report);
}

int cmd_top(const struct config *config)
{
	struct top top = { 0 };
	int err;

	if (!isatty(STDOUT_FILENO))
		return print_intervals(config);
	err = run_open(&top.run, config);
	if (err)
		return run_close(&top.run, err);
	top.deck = config->input ? replay_open(&top.run) : live_open(&top.run);
	err = ui_init(&top.ui, top.deck, config) ?: run_start(&top.run) ?: play_on_terminal(&top);
	err = run_close(&top.run, err);
	ui_free(&top.ui);
	top.deck->ops->close(top.deck);
	free(top.complaint);
	return err;
}
