// SPDX-License-Identifier: GPL-2.0
#include "collect/symbols.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/base.h"

#define MAX_KNOWN 16384
#define LOCK_TRIES 2000
#define LOCK_PAUSE_US 500

static void forget(struct symbols *symbols)
{
	struct symbol *symbol = symbols->known;

	HASH_CLEAR(hh, symbols->known);
	while (symbol) {
		struct symbol *next = symbol->hh.next;

		free(symbol->text);
		free(symbol);
		symbol = next;
	}
}

void symbols_free(struct symbols *symbols)
{
	forget(symbols);
	unloaded_free(&symbols->unloaded);
}

/* Gives a descriptor that holds the lock, or -1. A holder that is stuck is waited for only once. */
static int lock_out_other_instances(struct symbols *symbols)
{
	int fd = open(BTF_PATH, O_RDONLY | O_CLOEXEC);

	for (int tries = 1; fd >= 0 && flock(fd, LOCK_EX | LOCK_NB); tries++) {
		if (symbols->lock_is_stuck || tries == LOCK_TRIES) {
			close(fd);
			fd = -1;
		} else {
			usleep(LOCK_PAUSE_US);
		}
	}
	symbols->lock_is_stuck = fd < 0;
	return fd;
}

/*
 * Linux 5.10's bpf_seq_printf() has one buffer on each CPU, and warns if it is in use. On
 * PREEMPT_RT it can be preempted, so two instances of kworkbpf must take turns.
 */
static char *ask_iterator(struct symbols *symbols)
{
	const struct tracer *tracer = symbols->tracer;
	char *text;
	size_t size;
	int lock;

	if (!tracer->is_preempt_rt)
		return tracer_iterate(tracer->symbols_link, &size);
	lock = lock_out_other_instances(symbols);
	if (lock < 0)
		return NULL;
	text = tracer_iterate(tracer->symbols_link, &size);
	close(lock);
	return text;
}

/* The kernel names the instruction before an address, as befits a return address. */
static char *ask_kernel(struct symbols *symbols, uint64_t return_address)
{
	struct tracer *tracer = symbols->tracer;
	char *text = NULL, *offset;

	tracer->bpf->bss->symbol_address = return_address;
	if (tracer->settings.has_snprintf) {
		if (!tracer_run(tracer->bpf->progs.query__symbol, NULL, 0))
			text = xstrdup(tracer->bpf->bss->symbol);
	} else if (tracer->symbols_link) {
		text = ask_iterator(symbols);
	}
	if (!text)
		text = xasprintf("%#" PRIx64, return_address - 1);
	offset = strstr(text, "+0x");
	if (offset) {
		const char *module = strchrnul(offset, ' ');

		memmove(offset, module, strlen(module) + 1);
	}
	return xreallocarray(text, strlen(text) + 1, 1);
}

struct symbol *symbols_find(struct symbols *symbols, uint64_t return_address)
{
	uint64_t modules_freed = LOAD(symbols->tracer->bpf->bss->modules_freed);
	struct symbol *symbol;

	if (modules_freed != symbols->modules_freed || HASH_COUNT(symbols->known) > MAX_KNOWN)
		forget(symbols);
	symbols->modules_freed = modules_freed;

	HASH_FIND(hh, symbols->known, &return_address, sizeof(return_address), symbol);
	if (!symbol) {
		symbol = xcalloc(1, sizeof(*symbol));
		symbol->address = return_address;
		symbol->text = ask_kernel(symbols, return_address);
		HASH_ADD(hh, symbols->known, address, sizeof(symbol->address), symbol);
	}
	return symbol;
}

const char *symbols_function(struct symbols *symbols, uint64_t address)
{
	struct symbol *symbol = symbols_find(symbols, address + 1);

	/* A module may have been loaded at an address that had no name. */
	if (!strncmp(symbol->text, "0x", strlen("0x"))) {
		free(symbol->text);
		symbol->text = ask_kernel(symbols, symbol->address);
		symbol->roles = 0;
	}
	return symbol->text;
}

const char *symbols_unloaded(struct symbols *symbols, uint64_t return_address,
			     uint64_t modules_freed)
{
	if (modules_freed >= LOAD(symbols->tracer->bpf->bss->modules_freed))
		return NULL;
	unloaded_read(&symbols->unloaded, symbols->tracer);
	return unloaded_function(&symbols->unloaded, return_address - 1, modules_freed);
}
