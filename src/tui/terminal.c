// SPDX-License-Identifier: GPL-2.0
#include "tui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <fnmatch.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "tui/theme.h"
#include "util/base.h"
#include "util/stall.h"

/* How long to wait after Escape, in case it is the start of an escape sequence. */
#define ESCAPE_WAIT_MS 25

/* The signals that end a process, other than those which the commands take as "stop". */
static const int fatal_signals[] = { SIGQUIT, SIGILL,  SIGABRT, SIGBUS,	 SIGFPE, SIGSEGV,
				     SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGSYS };

/* Terminals differ most in these keys, and TERM is often wrong, so accept every usual sequence. */
static const struct {
	const char *bytes;
	int key;
} sequences[] = {
	{ "\033[1~", KEY_HOME },  { "\033[H", KEY_HOME },   { "\033OH", KEY_HOME },
	{ "\033[5~", KEY_PPAGE }, { "\033[4~", KEY_END },   { "\033[F", KEY_END },
	{ "\033OF", KEY_END },	  { "\033[6~", KEY_NPAGE },
};

static SCREEN *screen;
static FILE *keyboard;
static struct termios original_modes;

static void restore_and_die(int number)
{
	sigset_t stops = stop_signals();

	/* endwin() blocks if the terminal is stopped, and then these must be able to kill. */
	sigprocmask(SIG_UNBLOCK, &stops, NULL);
	endwin();
	raise(number);
}

static void handle_fatal_signals(void (*handler)(int number))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, NULL);
}

static void set_modes(void)
{
	/* Until endwin() has been called once, ncurses flushes after every cursor movement. */
	endwin();
	refresh();
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	for (size_t i = 0; i < ARRAY_SIZE(sequences); i++)
		define_key(sequences[i].bytes, sequences[i].key);
	set_escdelay(ESCAPE_WAIT_MS);
	typeahead(-1);
	curs_set(0);
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
}

int terminal_open(void)
{
	const char *type = getenv("TERM") ?: "";

	/* A VT has no Unicode whatever the locale says, and console fonts lack the low blocks. */
	if (!fnmatch("vt[0-9]*", type, 0) || !strcmp(type, "linux"))
		setlocale(LC_CTYPE, "C");
	/* Standard input may be a saved report. */
	keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!keyboard)
		return log_fail(-ENOTTY, "top has no terminal to read keys from; use report -I 1s");
	tcgetattr(terminal_fd(), &original_modes);
	stall_begin(STDOUT_FILENO);
	screen = newterm(NULL, stdout, keyboard);
	stall_end();
	if (!screen || !tigetstr("cup")) {
		terminal_close();
		return log_fail(-ENOTTY,
				"top cannot draw on a terminal of type '%s'; "
				"set TERM=xterm, or use report -I 1s",
				type);
	}
	handle_fatal_signals(restore_and_die);
	on_out_of_memory(terminal_close);
	stall_begin(STDOUT_FILENO);
	set_modes();
	theme_init();
	stall_end();
	return 0;
}

void terminal_close(void)
{
	handle_fatal_signals(SIG_DFL);
	on_out_of_memory(NULL);
	if (screen) {
		stall_begin(STDOUT_FILENO);
		endwin();
		delscreen(screen);
		fflush(stdout);
		stall_end();
		/* If the output stalled and was discarded, curses could not restore these. */
		if (!isatty(STDOUT_FILENO))
			tcsetattr(terminal_fd(), TCSANOW, &original_modes);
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
	stall_begin(STDOUT_FILENO);
	refresh();
	stall_end();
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
		return (struct input){ .key = KEY_UNKNOWN };
	if (event.bstate & BUTTON1_PRESSED)
		return (struct input){ .key = KEY_CLICK, .y = event.y, .x = event.x };
	if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
		return (struct input){ .key = event.bstate & BUTTON4_PRESSED ? KEY_WHEEL_UP
									     : KEY_WHEEL_DOWN };
	return (struct input){ .key = KEY_UNKNOWN };
}

/*
 * Curses returns an unknown escape sequence as single bytes. Skip them, or each would act as a key.
 */
static int read_escape(void)
{
	int next = getch();

	if (next != '[' && next != 'O') {
		if (next != ERR)
			ungetch(next);
		return KEY_ESCAPE;
	}
	do
		next = getch();
	while (next >= ' ' && next < '@');
	return KEY_UNKNOWN;
}

bool terminal_read(struct input *input)
{
	int key;

	/* getch() also writes, when the window has changed size. */
	stall_begin(STDOUT_FILENO);
	key = getch();
	if (key == KEY_ESCAPE)
		key = read_escape();
	stall_end();
	/* Terminals disagree on what these two keys send. */
	if (key == KEY_ENTER || key == '\r')
		key = '\n';
	if (key == '\b' || key == 0x7f)
		key = KEY_BACKSPACE;
	*input = key == KEY_MOUSE ? read_mouse() : (struct input){ .key = key };
	return key != ERR;
}
