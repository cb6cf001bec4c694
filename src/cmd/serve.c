// SPDX-License-Identifier: GPL-2.0
/* serve: the Prometheus exporter. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "collect/privilege.h"
#include "format/prometheus/exposition.h"
#include "http/listen.h"
#include "http/server.h"
#include "session/damage.h"
#include "session/feed.h"
#include "session/signals.h"
#include "util/base.h"
#include "view/sort.h"

struct exporter {
	struct feed *feed;
	bool live;
	int signal_fd;
	bool scraped; /* since the timer last fired */
	struct metrics metrics;
	struct damage damage;
};

static int read_interval(struct exporter *exporter)
{
	struct interval interval = { 0 };
	struct view view;
	int more = exporter->live ? feed_read(exporter->feed, &interval)
				  : damage_read_until(exporter->feed, &interval, &exporter->damage);

	if (more > 0) {
		view_build(&view, &interval, feed_scope(exporter->feed), NULL);
		metrics_add(&exporter->metrics, &view);
		view_free(&view);
	}
	interval_free(&interval);
	return more;
}

static void on_scrape(struct buffer *out, void *context)
{
	struct exporter *exporter = context;

	if (exporter->live)
		read_interval(exporter);
	exporter->scraped = true;
	metrics_write(&exporter->metrics, out);
}

static void on_feed(UNUSED evutil_socket_t fd, UNUSED short events, void *context)
{
	struct exporter *exporter = context;

	feed_service(exporter->feed);
}

/* The kernel can reuse rows only after they are read, so read them even if nobody scrapes. */
static void on_timer(UNUSED evutil_socket_t fd, UNUSED short events, void *context)
{
	struct exporter *exporter = context;

	if (!exporter->scraped)
		read_interval(exporter);
	exporter->scraped = false;
}

static void on_stop(UNUSED evutil_socket_t fd, UNUSED short events, void *base)
{
	event_base_loopbreak(base);
}

static struct timeval timeval_of(uint64_t ns)
{
	return (struct timeval){ (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S / NS_PER_US) };
}

static int add_event(struct event *event, const struct timeval *timeout)
{
	if (!event || event_add(event, timeout))
		return log_fail(-EIO, "cannot wait for events: %s", strerror(errno));
	return 0;
}

static void free_event(struct event *event)
{
	if (event)
		event_free(event);
}

static int run_loop(struct exporter *exporter, const struct config *config, struct event_base *base,
		    int fd)
{
	struct event *stop = event_new(base, exporter->signal_fd, EV_READ, on_stop, base);
	struct event *feed =
		event_new(base, feed_fd(exporter->feed), EV_READ | EV_PERSIST, on_feed, exporter);
	struct event *timer = event_new(base, -1, EV_PERSIST, on_timer, exporter);
	struct timeval duration = timeval_of(config->duration_ns),
		       period = timeval_of(READ_PERIOD_NS);
	char *address = listen_address(fd);
	int err = add_event(stop, config->duration_ns ? &duration : NULL);

	if (!err && exporter->live)
		err = add_event(feed, NULL) ?: add_event(timer, &period);
	if (!err) {
		log_note("serving http://%s/metrics", address);
		if (event_base_dispatch(base) < 0)
			err = log_fail(-EIO, "cannot wait for events: %s", strerror(errno));
	}
	free(address);
	free_event(timer);
	free_event(feed);
	free_event(stop);
	return err;
}

static void on_libevent_message(int severity, const char *message)
{
	if (severity >= EVENT_LOG_WARN)
		log_note("%s", message);
}

/* Closes the listening socket, whatever happens. */
static int run_server(struct exporter *exporter, const struct config *config, int fd)
{
	struct event_base *base;
	struct server *server;
	int err;

	event_set_log_callback(on_libevent_message);
	base = event_base_new();
	server = base ? server_open(base, fd, on_scrape, exporter) : NULL;
	if (server) {
		err = run_loop(exporter, config, base, fd);
		server_close(server);
	} else {
		err = log_fail(-EIO, "cannot start the HTTP server: %s", strerror(errno));
		close(fd);
	}
	if (base)
		event_base_free(base);
	return err;
}

static int start(struct exporter *exporter)
{
	int err;

	exporter->signal_fd = signals_watch(false);
	if (exporter->signal_fd < 0)
		return exporter->signal_fd;
	feed_stop_on(exporter->feed, exporter->signal_fd);
	err = feed_start(exporter->feed) ?: privilege_drop(0);
	if (err || exporter->live)
		return err;
	/* A saved file is served as the sums at its end, or where its damage begins. */
	do
		err = read_interval(exporter);
	while (err > 0);
	return err;
}

static int serve(struct exporter *exporter, const struct config *config)
{
	int fd = listen_open(config->listen);
	int err, damaged;

	if (fd < 0)
		return fd;
	err = start(exporter);
	damaged = damage_report(&exporter->damage);
	if (err)
		close(fd);
	else
		err = run_server(exporter, config, fd) ?: damaged;
	if (exporter->signal_fd >= 0)
		close(exporter->signal_fd);
	return err;
}

int cmd_serve(const struct config *config)
{
	struct exporter exporter = { .live = !config->input, .metrics.max_rows = config->max_rows };
	int err = feed_open(&exporter.feed, config);

	if (!err)
		err = serve(&exporter, config);
	metrics_free(&exporter.metrics);
	feed_close(exporter.feed);
	return err;
}
