// SPDX-License-Identifier: GPL-2.0
#include "http/listen.h"

#include <errno.h>
#include <event2/util.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/base.h"
#include "util/text.h"

#define BACKLOG 128

static bool is_port(const char *text)
{
	return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= UINT16_MAX;
}

/* Cuts the address in place. Gives false if it is not one. */
static bool split_address(char *address, const char **host, const char **port)
{
	char *colon = strrchr(address, ':');

	*host = "127.0.0.1";
	*port = colon ? colon + 1 : address;
	if (colon && colon != address) {
		bool bracketed = address[0] == '[' && colon[-1] == ']';

		colon[bracketed ? -1 : 0] = '\0';
		*host = address + bracketed;
		if (!bracketed && strchr(address, ':'))
			return false;
	}
	return is_port(*port);
}

static int bind_to(const struct addrinfo *place)
{
	int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int err;

	if (fd < 0)
		return -errno;
	if (!evutil_make_listen_socket_reuseable(fd) &&
	    !bind(fd, place->ai_addr, place->ai_addrlen) && !listen(fd, BACKLOG))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

static int listen_on(const char *address, const char *host, const char *port)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	struct addrinfo *places;
	int err = getaddrinfo(host, port, &hints, &places);
	int fd = -EADDRNOTAVAIL;

	if (err)
		return log_fail(-ENOENT, "cannot listen on %s: %s", address, gai_strerror(err));
	/* A name may stand for an IPv6 address too, on a machine that has none. */
	for (const struct addrinfo *place = places; place; place = place->ai_next)
		if (fd == -EADDRNOTAVAIL || fd == -EAFNOSUPPORT)
			fd = bind_to(place);
	freeaddrinfo(places);
	if (fd < 0)
		return log_fail(-EIO, "cannot listen on %s: %s; choose another with --listen",
				address, strerror(-fd));
	return fd;
}

int listen_open(const char *address)
{
	char *copy = xstrdup(address);
	const char *host, *port;
	int fd;

	if (split_address(text_trim(copy), &host, &port))
		fd = listen_on(address, host, port);
	else
		fd = log_fail(-EINVAL,
			      "--listen: '%s' is not ADDR:PORT, such as 0.0.0.0:9759 or [::1]:9759",
			      address);
	free(copy);
	return fd;
}

char *listen_address(int fd)
{
	struct sockaddr_storage place;
	socklen_t size = sizeof(place);
	char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";

	getsockname(fd, (struct sockaddr *)&place, &size);
	getnameinfo((struct sockaddr *)&place, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	return xasprintf(strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}
