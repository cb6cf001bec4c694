/* SPDX-License-Identifier: GPL-2.0 */
/* Starts curses, reads keys, and restores the terminal however the process ends. */
#pragma once

#include <stdbool.h>

#define KEY_ESCAPE 27
#define KEY_CONTROL(letter) ((letter)&0x1f)

/* Besides these, a key is a byte or one of the KEY_ codes of curses. */
enum {
	KEY_CLICK = 0x1000,
	KEY_WHEEL_UP,
	KEY_WHEEL_DOWN,
	KEY_UNKNOWN,
};

struct input {
	int key;
	int y, x; /* of a click */
};

/* Reports its own failure. From here on, curses handles Ctrl-Z and changes of size. */
int terminal_open(void);
void terminal_close(void);

/* Shows what has been drawn. */
void terminal_refresh(void);

/* Readable when a key is waiting, or when the terminal has gone. */
int terminal_fd(void);
bool terminal_is_gone(void);

/* Gives the next key that is waiting, if there is one. */
bool terminal_read(struct input *input);
