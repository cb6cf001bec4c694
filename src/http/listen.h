/* SPDX-License-Identifier: GPL-2.0 */
/* The socket behind --listen. */
#pragma once

/*
 * A socket that listens on ADDR:PORT, [IPV6]:PORT, or with :PORT or PORT on loopback. It reports
 * its own failure, and -EINVAL means wrong usage.
 */
int listen_open(const char *address);

/* Where the socket really listens, as it is spelled in a URL. To be freed by the caller. */
char *listen_address(int fd);
