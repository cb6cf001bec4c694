// SPDX-License-Identifier: GPL-2.0
#include "collect/symbols.h"

#include <inttypes.h>
#include <string.h>
#include <uthash.h>

#include "util/base.h"

#define MAX_KNOWN 16384

struct symbol {
	uint64_t address;
	char *text;
	UT_hash_handle hh;
};

void symbols_free(struct symbols *symbols)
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

/* The kernel names the instruction before an address, as befits a return address. */
static char *ask_kernel(struct tracer *tracer, uint64_t return_address)
{
	char *text = NULL, *offset;
	size_t size;

	tracer->bpf->bss->symbol_address = return_address;
	if (tracer->settings.has_snprintf) {
		if (!tracer_run(tracer->bpf->progs.query__symbol, NULL, 0))
			text = xstrdup(tracer->bpf->bss->symbol);
	} else if (tracer->symbols_link) {
		text = tracer_iterate(tracer->symbols_link, &size);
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

const char *symbols_caller(struct symbols *symbols, uint64_t return_address)
{
	uint64_t modules_freed = LOAD(symbols->tracer->bpf->bss->modules_freed);
	struct symbol *symbol;

	if (modules_freed != symbols->modules_freed || HASH_COUNT(symbols->known) > MAX_KNOWN)
		symbols_free(symbols);
	symbols->modules_freed = modules_freed;

	HASH_FIND(hh, symbols->known, &return_address, sizeof(return_address), symbol);
	if (!symbol) {
		symbol = xcalloc(1, sizeof(*symbol));
		symbol->address = return_address;
		symbol->text = ask_kernel(symbols->tracer, return_address);
		HASH_ADD(hh, symbols->known, address, sizeof(symbol->address), symbol);
	}
	return symbol->text;
}

const char *symbols_function(struct symbols *symbols, uint64_t address)
{
	return symbols_caller(symbols, address + 1);
}
