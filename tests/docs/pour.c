// SPDX-License-Identifier: GPL-2.0
/* Pours long lines into pseudo-terminals. A kworker then looks at every byte of them. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINE_BYTES 100000

/* Closing the terminal ends its work item, so that a tracer sees who queues the next. */
static void pour_line(void)
{
	/* Only a reader would wake a writer that slept, and there is none. */
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
	char text[4096];

	if (master < 0)
		err(1, "posix_openpt");
	memset(text, 'x', sizeof(text));
	for (ssize_t poured = 0; poured < LINE_BYTES;) {
		ssize_t size = write(master, text, sizeof(text));

		if (size > 0)
			poured += size;
		else if (errno != EAGAIN)
			err(1, "write");
	}
	close(master);
}

int main(void)
{
	for (;;)
		pour_line();
}
