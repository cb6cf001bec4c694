// SPDX-License-Identifier: GPL-2.0
/* Loads that raise NET_RX. Both ends of each are this process's own sockets. */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "load.h"

#define BATCH 64
#define SOCKETS_ON_PORT 8000

static int sender, receiver;

static int receiving_socket(const struct settings *settings, int type)
{
	int home, away, fd;

	if (!settings->netns)
		return must(socket(AF_INET, type, 0));
	home = must(open("/proc/self/ns/net", O_RDONLY));
	away = must(open(settings->netns, O_RDONLY));
	must(setns(away, CLONE_NEWNET));
	fd = must(socket(AF_INET, type, 0));
	must(setns(home, CLONE_NEWNET));
	close(home);
	close(away);
	return fd;
}

static void open_pair(const struct settings *settings, int type)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	socklen_t length = sizeof(address);

	if (!inet_aton(settings->address, &address.sin_addr))
		errx(2, "not an address: %s", settings->address);
	receiver = receiving_socket(settings, type);
	must(bind(receiver, (struct sockaddr *)&address, length));
	must(getsockname(receiver, (struct sockaddr *)&address, &length));
	if (type == SOCK_STREAM)
		must(listen(receiver, 1));
	sender = must(socket(AF_INET, type, 0));
	must(connect(sender, (struct sockaddr *)&address, length));
}

void open_datagrams(const struct settings *settings)
{
	open_pair(settings, SOCK_DGRAM);
}

/* Nobody reads them: once the socket is full they are dropped, which happens inside NET_RX. */
void send_datagrams(unsigned int count)
{
	struct iovec byte = { .iov_base = "x", .iov_len = 1 };
	struct mmsghdr messages[BATCH];

	for (unsigned int i = 0; i < count; i++)
		messages[i].msg_hdr = (struct msghdr){ .msg_iov = &byte, .msg_iovlen = 1 };
	while (count)
		count -= must(sendmmsg(sender, messages, count, 0));
}

/* Every socket is a candidate for every datagram, so the kernel's lookup scores them all. */
static void open_crowded_port(const struct settings *settings)
{
	struct rlimit files = { SOCKETS_ON_PORT + 100, SOCKETS_ON_PORT + 100 };
	struct sockaddr_in address;
	socklen_t length = sizeof(address);
	int on = 1;

	must(setrlimit(RLIMIT_NOFILE, &files));
	open_datagrams(settings);
	must(getsockname(receiver, (struct sockaddr *)&address, &length));
	close(receiver);
	for (int i = 0; i < SOCKETS_ON_PORT; i++) {
		receiver = receiving_socket(settings, SOCK_DGRAM);
		must(setsockopt(receiver, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
		must(bind(receiver, (struct sockaddr *)&address, length));
	}
}

static void open_segments(const struct settings *settings)
{
	int on = 1;

	open_pair(settings, SOCK_STREAM);
	receiver = must(accept(receiver, NULL, NULL));
	must(setsockopt(sender, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
	must(setsockopt(receiver, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
}

/* The ends take turns, so that each segment carries the acknowledgement of the last. */
static void exchange_segments(unsigned int count)
{
	char byte = 0;

	while (count--) {
		int next = receiver;

		must(write(sender, &byte, 1));
		must(read(receiver, &byte, 1));
		receiver = sender;
		sender = next;
	}
}

const struct load network_loads[] = {
	{ "datagrams", "a UDP datagram: one NET_RX", BATCH, open_datagrams, send_datagrams },
	{ "lookups", "a UDP datagram to a port that has 8,000 sockets", BATCH, open_crowded_port,
	  send_datagrams },
	{ "segments", "a TCP segment: one NET_RX", BATCH, open_segments, exchange_segments },
	{},
};
