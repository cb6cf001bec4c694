// SPDX-License-Identifier: GPL-2.0
#include "tui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tui/theme.h"
#include "util/base.h"

/* How long a lone Escape waits to be the start of a longer key. */
#define ESCAPE_WAIT_MS 25

/* The signals that end a process, other than those which the commands take as "stop". */
static const int fatal_signals[] = { SIGQUIT, SIGILL,  SIGABRT, SIGBUS,	 SIGFPE, SIGSEGV,
				     SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGSYS };

static SCREEN *screen;
static FILE *keyboard;

static void restore_and_die(int number)
{
	endwin();
	raise(number);
}

static void handle_fatal_signals(void (*handler)(int number))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, NULL);
}

int terminal_open(void)
{
	/* Standard input may be a saved report. */
	keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!keyboard)
		return log_fail(-ENOTTY, "top has no terminal to read keys from: use report -I 1s");
	screen = newterm(NULL, stdout, keyboard);
	if (!screen || !tigetstr("cup")) {
		terminal_close();
		return log_fail(-ENOTTY,
				"top cannot draw on a terminal of type '%s': "
				"set TERM=xterm, or use report -I 1s",
				getenv("TERM") ?: "");
	}
	handle_fatal_signals(restore_and_die);
	/* Until it has been left once, ncurses makes a system call for each move of the cursor. */
	endwin();
	refresh();
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_WAIT_MS);
	typeahead(-1);
	curs_set(0);
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	theme_init();
	return 0;
}

void terminal_close(void)
{
	handle_fatal_signals(SIG_DFL);
	if (screen) {
		endwin();
		delscreen(screen);
	}
	if (keyboard && keyboard != stdin)
		fclose(keyboard);
	screen = NULL;
	keyboard = NULL;
}

void terminal_refresh(void)
{
	sigset_t stop;

	/* ncurses ignores Ctrl-Z while it writes. A signal that is blocked is kept for later. */
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	refresh();
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
}

int terminal_fd(void)
{
	return fileno(keyboard);
}

bool terminal_is_gone(void)
{
	struct pollfd keys = { .fd = terminal_fd() };

	return poll(&keys, 1, 0) > 0;
}

static struct input read_mouse(void)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return (struct input){ .key = KEY_MOUSE };
	if (event.bstate & BUTTON1_PRESSED)
		return (struct input){ .key = KEY_CLICK, .y = event.y, .x = event.x };
	if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
		return (struct input){ .key = event.bstate & BUTTON4_PRESSED ? KEY_WHEEL_UP
									     : KEY_WHEEL_DOWN };
	return (struct input){ .key = KEY_MOUSE };
}

bool terminal_read(struct input *input)
{
	int key = getch();

	/* Terminals disagree on what these two keys send. */
	if (key == KEY_ENTER || key == '\r')
		key = '\n';
	if (key == '\b' || key == 0x7f)
		key = KEY_BACKSPACE;
	*input = key == KEY_MOUSE ? read_mouse() : (struct input){ .key = key };
	return key != ERR;
}
