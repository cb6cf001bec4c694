/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The collector names a stack, and without bpf_snprintf() a row, a moment after a hook has seen it.
 * Its module may have been unloaded by then. So a module's symbol table is copied as it goes, into
 * a ring of chunks that the collector reads.
 */
#pragma once

#include "bpf/base.h"
#include "bpf/profile_shared.h"

#define CHUNKS_AT_ONCE 32

MAP(ARRAY, module_chunks, __u32, union module_chunk, 1, BPF_F_MMAPABLE);

__u64 module_chunks_claim; /* a second module that goes at the same moment is not copied */
__u64 module_chunks_written;
__u64 module_chunks_read;

/* Copies some of the chunks from this offset on. Two levels of loops spare the verifier. */
SLOW_PATH int copy_some_chunks(__u64 position, __u64 address, __u64 offset, __u64 size)
{
#pragma nounroll
	for (int i = 0; settings.copies_modules && i < CHUNKS_AT_ONCE; i++) {
		__u64 at = offset + i * (__u64)MODULE_CHUNK_BYTES, length = size - at;
		union module_chunk *chunk = element(
			&module_chunks, (position + at / MODULE_CHUNK_BYTES) % MODULE_CHUNKS);

		if (!chunk || at >= size)
			return false;
		if (length >= MODULE_CHUNK_BYTES)
			bpf_probe_read_kernel(chunk, MODULE_CHUNK_BYTES, (void *)(address + at));
		else
			bpf_probe_read_kernel(chunk, bounded(length, MODULE_CHUNK_BYTES),
					      (void *)(address + at));
	}
	return true;
}

SLOW_PATH int copy_chunks(__u64 position, __u64 address, __u64 size)
{
#pragma nounroll
	for (__u64 chunk = 0; settings.copies_modules && chunk < MODULE_CHUNKS;
	     chunk += CHUNKS_AT_ONCE)
		if (!copy_some_chunks(position, address, chunk * MODULE_CHUNK_BYTES, size))
			break;
	return 0;
}

INLINE void save_module_symbols(struct module *module, __u64 modules_freed_before)
{
	__u64 symbols, names, symbols_size, names_size, position, end;
	struct module_header *header;

	if (!bpf_core_field_exists(module->core_kallsyms) || !try_claim(&module_chunks_claim, 0, 1))
		return;
	symbols = (__u64)BPF_CORE_READ(module, core_kallsyms.symtab);
	symbols_size = BPF_CORE_READ(module, core_kallsyms.num_symtab) * (__u64)ELF_SYMBOL_BYTES;
	/* The table of types follows the names. */
	names = (__u64)BPF_CORE_READ(module, core_kallsyms.strtab);
	names_size = (__u64)BPF_CORE_READ(module, core_kallsyms.typetab) - names;
	position = module_chunks_written;
	end = position + 1 + chunks_for(symbols_size) + chunks_for(names_size);
	header = element(&module_chunks, position % MODULE_CHUNKS);
	if (header && end - ONCE(module_chunks_read) <= MODULE_CHUNKS) {
		header->modules_freed = modules_freed_before;
		header->symbols_size = symbols_size;
		header->names_size = names_size;
		bpf_core_read_str(header->name, sizeof(header->name), &module->name);
		copy_chunks(position + 1, symbols, symbols_size);
		copy_chunks(position + 1 + chunks_for(symbols_size), names, names_size);
		ONCE(module_chunks_written) = end;
	}
	__sync_fetch_and_add(&module_chunks_claim, -1);
}
