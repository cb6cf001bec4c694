// SPDX-License-Identifier: GPL-2.0
/*
 * evhttp limits a request's headers, its body and its silence. It does not limit how many clients
 * connect, what they send while an answer is being written, or the answers that they never read.
 * So the connections are also listed here, and when a limit is passed, the one that has gone
 * longest without an answer is closed.
 */
#include "http/server.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "http/gzip.h"
#include "util/base.h"

#define MAX_HEADER_BYTES 4096
#define MAX_UNREAD_BYTES 16384
#define MAX_CLIENTS 128
#define MAX_SILENCE_S 20
/* Clients never get these descriptors: a scrape needs some, to read /proc and /sys. */
#define RESERVED_FDS 16
#define ACCEPT_PAUSE_US 100000
/* Answers that wait for their readers may take this much memory, or this many times the last. */
#define MAX_UNSENT_BYTES (8UL << 20)
#define MAX_UNSENT_ANSWERS 8

struct client {
	TAILQ_ENTRY(client) link;
	struct server *server;
	struct bufferevent *stream;
	struct evhttp_connection *connection; /* NULL until find_connection() */
};

struct server {
	struct evhttp *http;
	struct evconnlistener *listener;
	struct event *limits_check;
	size_t nr_clients;
	size_t max_clients;
	bool accept_has_failed;
	TAILQ_HEAD(, client) clients; /* the one that has gone longest without an answer is first */
	size_t answer_bytes;
	void (*write_metrics)(struct buffer *out, void *context);
	void *context;
};

/* evhttp gives the listener's error callback its own context, and none of ours. */
static struct server *only_server;

static size_t unread_bytes(const struct client *client)
{
	return evbuffer_get_length(bufferevent_get_input(client->stream));
}

static size_t unsent_bytes(const struct client *client)
{
	return evbuffer_get_length(bufferevent_get_output(client->stream));
}

static void on_close(UNUSED struct evhttp_connection *connection, void *context)
{
	struct client *client = context;

	TAILQ_REMOVE(&client->server->clients, client, link);
	client->server->nr_clients--;
	bufferevent_decref(client->stream);
	free(client);
}

/*
 * evhttp has no callback for a new connection. After on_connect() returns, it makes the connection
 * the argument of the stream's callbacks, so it is read from there.
 */
static void find_connection(struct client *client)
{
	bufferevent_getcb(client->stream, NULL, NULL, NULL, (void **)&client->connection);
	if (client->connection)
		evhttp_connection_set_closecb(client->connection, on_close, client);
	else
		on_close(NULL, client);
}

static void find_new_connections(struct server *server)
{
	for (struct client *client = TAILQ_FIRST(&server->clients), *next; client; client = next) {
		next = TAILQ_NEXT(client, link);
		if (!client->connection)
			find_connection(client);
	}
}

static void enforce_limits(UNUSED evutil_socket_t fd, UNUSED short events, void *context)
{
	struct server *server = context;
	size_t max_unsent = MAX(MAX_UNSENT_BYTES, MAX_UNSENT_ANSWERS * server->answer_bytes);
	size_t unsent = 0;
	struct client *client, *next;

	find_new_connections(server);
	for (client = TAILQ_FIRST(&server->clients); client; client = TAILQ_NEXT(client, link))
		unsent += unsent_bytes(client);
	for (client = TAILQ_FIRST(&server->clients); client; client = next) {
		next = TAILQ_NEXT(client, link);
		if (server->nr_clients > server->max_clients ||
		    unread_bytes(client) > MAX_UNREAD_BYTES ||
		    (unsent > max_unsent && unsent_bytes(client))) {
			unsent -= unsent_bytes(client);
			evhttp_connection_free(client->connection);
		}
	}
	evconnlistener_enable(server->listener);
}

/* MAX_CLIENTS, or fewer if the limit on open files has no room for them. */
static size_t room_for_clients(void)
{
	long limit = sysconf(_SC_OPEN_MAX);
	size_t unused = 0;

	for (int fd = 0; fd < limit && unused < MAX_CLIENTS + RESERVED_FDS; fd++)
		unused += fcntl(fd, F_GETFD) < 0;
	return unused > RESERVED_FDS ? unused - RESERVED_FDS : 1;
}

/*
 * The system is out of descriptors or memory, or our limit was lowered. The connection stays in
 * the backlog, so trying again at once would spin. Close the first client, and pause.
 */
static void on_accept_error(struct evconnlistener *listener, UNUSED void *http)
{
	static const struct timeval pause = { .tv_usec = ACCEPT_PAUSE_US };
	struct server *server = only_server;
	int error = errno;

	if (!server->accept_has_failed)
		log_note("cannot accept a connection: %s; will keep trying", strerror(error));
	server->accept_has_failed = true;
	find_new_connections(server);
	if (error == EMFILE)
		server->max_clients = MAX(server->nr_clients, RESERVED_FDS + 1) - RESERVED_FDS;
	if (server->nr_clients)
		evhttp_connection_free(TAILQ_FIRST(&server->clients)->connection);
	evconnlistener_disable(listener);
	event_add(server->limits_check, &pause);
}

static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context)
{
	struct server *server = context;

	if (change->n_added && evbuffer_get_length(input) > MAX_UNREAD_BYTES)
		event_active(server->limits_check, 0, 0);
}

static struct bufferevent *on_connect(struct event_base *base, void *context)
{
	struct bufferevent *stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
	struct server *server = context;
	struct client *client = xcalloc(1, sizeof(*client));

	*client = (struct client){ .server = server, .stream = stream };
	TAILQ_INSERT_TAIL(&server->clients, client, link);
	bufferevent_incref(stream);
	/* libevent would accept the whole backlog before enforce_limits() could close anything. */
	if (++server->nr_clients > server->max_clients)
		evconnlistener_disable(server->listener);
	/* The default is a turn of the event loop for each 16 KB. */
	bufferevent_set_max_single_write(stream, MAX_UNSENT_BYTES);
	evbuffer_add_cb(bufferevent_get_input(stream), on_input, server);
	event_active(server->limits_check, 0, 0);
	return stream;
}

static void move_to_back(struct server *server, const struct evhttp_connection *connection)
{
	struct client *client = TAILQ_FIRST(&server->clients);

	while (client && client->connection != connection)
		client = TAILQ_NEXT(client, link);
	if (client) {
		TAILQ_REMOVE(&server->clients, client, link);
		TAILQ_INSERT_TAIL(&server->clients, client, link);
	}
}

static void free_answer(const void *text, UNUSED size_t size, UNUSED void *context)
{
	free((void *)text);
}

/* Sends the text, and frees it. */
static void answer(struct evhttp_request *request, const char *type, char *text, size_t size)
{
	evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", type);
	/* evhttp would send a body even after HEAD. */
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		free(text);
	else
		evbuffer_add_reference(evhttp_request_get_output_buffer(request), text, size,
				       free_answer, NULL);
	evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

static void on_metrics(struct evhttp_request *request, void *context)
{
	struct server *server = context;
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	struct buffer text = { 0 };

	server->write_metrics(&text, server->context);
	server->answer_bytes = text.length;
	evhttp_add_header(headers, "Vary", "Accept-Encoding");
	if (gzip_is_accepted(evhttp_find_header(evhttp_request_get_input_headers(request),
						"Accept-Encoding"))) {
		gzip_compress(&text);
		evhttp_add_header(headers, "Content-Encoding", "gzip");
	}
	move_to_back(server, evhttp_request_get_connection(request));
	answer(request, "text/plain; version=0.0.4; charset=utf-8", text.data, text.length);
	event_active(server->limits_check, 0, 0);
}

static void on_index(struct evhttp_request *request, UNUSED void *context)
{
	static const char page[] = "<!doctype html><title>kworkbpf</title>"
				   "<h1>kworkbpf " VERSION "</h1><a href=metrics>Metrics</a>\n";

	answer(request, "text/html; charset=utf-8", xstrdup(page), sizeof(page) - 1);
}

struct server *server_open(struct event_base *base, int fd,
			   void (*write_metrics)(struct buffer *out, void *context), void *context)
{
	struct server *server = xcalloc(1, sizeof(*server));
	struct evhttp *http = evhttp_new(base);
	struct evhttp_bound_socket *bound = NULL;

	*server = (struct server){
		.http = http,
		.limits_check = event_new(base, -1, 0, enforce_limits, server),
		.max_clients = room_for_clients(),
		.write_metrics = write_metrics,
		.context = context,
	};
	TAILQ_INIT(&server->clients);
	if (http && server->limits_check)
		bound = evhttp_accept_socket_with_handle(http, fd);
	if (!bound) {
		server_close(server);
		return NULL;
	}
	only_server = server;
	server->listener = evhttp_bound_socket_get_listener(bound);
	evconnlistener_set_error_cb(server->listener, on_accept_error);
	evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(http, MAX_HEADER_BYTES);
	evhttp_set_max_body_size(http, 0);
	evhttp_set_timeout(http, MAX_SILENCE_S);
	evhttp_set_bevcb(http, on_connect, server);
	evhttp_set_cb(http, "/metrics", on_metrics, server);
	evhttp_set_cb(http, "/", on_index, NULL);
	return server;
}

void server_close(struct server *server)
{
	find_new_connections(server);
	if (server->http)
		evhttp_free(server->http);
	if (server->limits_check)
		event_free(server->limits_check);
	free(server);
}
