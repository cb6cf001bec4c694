// SPDX-License-Identifier: GPL-2.0
/* top: the loop that advances the player, handles keys and draws the screen. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "session/session.h"
#include "tui/actions.h"
#include "tui/keys.h"
#include "tui/live.h"
#include "tui/replay.h"
#include "tui/screen.h"
#include "util/base.h"

/* How often the screen shows progress through a long file. */
#define PROGRESS_NS (100 * NS_PER_MS)

struct top {
	struct session session;
	struct player *player;
	struct ui ui;
	char *last_message; /* repeated on stderr if the player failed */
};

static void show_message(const char *message, void *context)
{
	struct top *top = context;

	ui_say(&top->ui, "%s", message);
	if (!top->player->error) {
		free(top->last_message);
		top->last_message = xstrdup(message);
	}
}

/* Returns true if there were any. A change of window size also arrives as a key. */
static bool handle_keys(struct ui *ui)
{
	struct input input;
	bool any = false;

	ui->done |= terminal_is_gone();
	for (; !ui->done && terminal_read(&input); any = true) {
		keys_handle(ui, &input);
		if (ui->request.classes || ui->request.splits || ui->request.toggles_profiles) {
			screen_draw(ui);
			actions_start_tracing(ui);
		}
	}
	return any;
}

static bool count_is_reached(const struct top *top)
{
	const struct player *player = top->player;
	uint64_t count = top->session.config->count;

	if (player->nr_intervals)
		count = MIN(count, (uint64_t)player->nr_intervals);
	return count && (uint64_t)player->seq + 1 >= count;
}

/* Keeps refreshes on a fixed grid, but skips those that were missed, as after Ctrl-Z. */
static void schedule(struct player *player)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (now_ns - player->due_ns > player->period_ns / 10)
		player->due_ns = now_ns;
	player->due_ns += player->period_ns;
}

static void play(struct top *top)
{
	struct player *player = top->player;
	uint64_t drawn_ns = 0;
	bool changed = true;

	while (!top->ui.done) {
		bool busy = player_is_replay(player) && player->ops->catch_up(player);

		changed |= busy;
		if (changed && (!busy || clock_ns(CLOCK_MONOTONIC) > drawn_ns + PROGRESS_NS)) {
			screen_draw(&top->ui);
			drawn_ns = clock_ns(CLOCK_MONOTONIC);
			changed = false;
		}
		if (session_wait(&top->session, busy ? 0 : player->due_ns) == SESSION_OVER)
			return;
		changed |= handle_keys(&top->ui);
		if (clock_ns(CLOCK_MONOTONIC) < player->due_ns)
			continue;
		if (count_is_reached(top))
			return;
		schedule(player);
		player->ops->advance(player);
		changed = true;
	}
}

static int play_on_terminal(struct top *top)
{
	struct player *player = top->player;
	int err = terminal_open();

	if (err)
		return err;
	top->session.input_fd = terminal_fd();
	/* A replay is played against the clock too, so -d counts from here. */
	top->session.start_ns = top->session.start_ns ?: clock_ns(CLOCK_MONOTONIC);
	player->period_ns = top->session.config->interval_ns ?: NS_PER_S;
	player->due_ns =
		clock_ns(CLOCK_MONOTONIC) +
		MIN(player->period_ns, player_is_replay(player) ? UINT64_MAX : FIRST_PERIOD_NS);
	log_divert(show_message, top);
	play(top);
	log_divert(NULL, NULL);
	terminal_close();
	return player->error ? log_fail(player->error, "%s", top->last_message) : 0;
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
	err = session_open(&top.session, config);
	if (err)
		return session_close(&top.session, err);
	top.player = config->input ? replay_open(top.session.feed) : live_open(top.session.feed);
	err = ui_init(&top.ui, top.player, config);
	err = err ?: session_start(&top.session);
	err = err ?: play_on_terminal(&top);
	err = session_close(&top.session, err);
	ui_free(&top.ui);
	top.player->ops->close(top.player);
	free(top.last_message);
	return err;
}
