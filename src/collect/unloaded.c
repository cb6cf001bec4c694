// SPDX-License-Identifier: GPL-2.0
#include "collect/unloaded.h"

#include <elf.h>
#include <string.h>

#include "util/base.h"

_Static_assert(sizeof(Elf64_Sym) == ELF_SYMBOL_BYTES, "the kernel side counts in these");

/* Copies bytes out of the ring, with a NUL after them, and moves the position past their chunks. */
static char *take_bytes(const struct tracer *tracer, uint64_t *position, uint64_t size)
{
	char *bytes = xcalloc(size + 1, 1);

	for (uint64_t at = 0; at < size; at += MODULE_CHUNK_BYTES)
		memcpy(bytes + at, &tracer->module_chunks[(*position)++ % MODULE_CHUNKS],
		       MIN(size - at, MODULE_CHUNK_BYTES));
	return bytes;
}

static void free_module(struct unloaded_module *module)
{
	free(module->symbols);
	free(module->names);
}

void unloaded_read(struct unloaded *unloaded, struct tracer *tracer)
{
	uint64_t position = tracer->bpf->bss->module_chunks_read;

	while (position < LOAD(tracer->bpf->bss->module_chunks_written)) {
		struct unloaded_module *module =
			&unloaded->modules[unloaded->count++ % MAX_UNLOADED];

		free_module(module);
		module->header = tracer->module_chunks[position++ % MODULE_CHUNKS].header;
		module->symbols = take_bytes(tracer, &position, module->header.symbols_size);
		module->names = take_bytes(tracer, &position, module->header.names_size);
		STORE(tracer->bpf->bss->module_chunks_read, position);
	}
}

static const char *find_function(const struct unloaded_module *module, uint64_t address)
{
	const Elf64_Sym *symbols = (const Elf64_Sym *)module->symbols;

	for (size_t i = 0; i < module->header.symbols_size / sizeof(*symbols); i++)
		if (address - symbols[i].st_value < symbols[i].st_size &&
		    symbols[i].st_name < module->header.names_size)
			return module->names + symbols[i].st_name;
	return NULL;
}

/* The oldest comes first, since a later module may have been loaded at the same address. */
const char *unloaded_function(struct unloaded *unloaded, uint64_t address, uint64_t modules_freed)
{
	for (uint64_t i = unloaded->count - MIN(unloaded->count, MAX_UNLOADED); i < unloaded->count;
	     i++) {
		const struct unloaded_module *module = &unloaded->modules[i % MAX_UNLOADED];
		const char *name = module->header.modules_freed >= modules_freed
					   ? find_function(module, address)
					   : NULL;

		if (name) {
			free(unloaded->answer);
			unloaded->answer = xasprintf("%s [%s]", name, module->header.name);
			return unloaded->answer;
		}
	}
	return NULL;
}

void unloaded_free(struct unloaded *unloaded)
{
	for (size_t i = 0; i < MAX_UNLOADED; i++)
		free_module(&unloaded->modules[i]);
	free(unloaded->answer);
}
