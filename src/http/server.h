/* SPDX-License-Identifier: GPL-2.0 */
/* An HTTP server for /metrics. No client can block it, or make its memory grow without limit. */
#pragma once

#include <event2/event.h>

#include "util/buffer.h"

struct server;

/*
 * Calls write_metrics() for each request, and serves what it wrote. The server owns the listening
 * socket from here on, unless this fails and returns NULL. A process can have one server.
 */
struct server *server_open(struct event_base *base, int fd,
			   void (*write_metrics)(struct buffer *out, void *context), void *context);
void server_close(struct server *server);
