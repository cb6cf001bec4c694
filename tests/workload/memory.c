// SPDX-License-Identifier: GPL-2.0
/* Loads that make the kernel free things: files, mappings and pages. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "load.h"

#define MB (1 << 20)

/* Newer kernels free a struct file at once, but an inode and its dentry still wait for RCU. */
static void open_and_close(unsigned int count)
{
	while (count--)
		close(must(memfd_create("workload", 0)));
}

static char *map_and_touch(size_t size)
{
	char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(bytes == MAP_FAILED ? -1 : 0);
	for (size_t at = 0; at < size; at += getpagesize())
		bytes[at] = 1;
	return bytes;
}

static void do_nothing(void)
{
}

static void open_unmaps(const struct settings *settings)
{
	start_partner_thread(do_nothing, settings->partner_cpu);
}

static void unmap(unsigned int count)
{
	while (count--)
		must(munmap(map_and_touch(getpagesize()), getpagesize()));
}

/* The pages stay, as clean ones on the page cache's lists, until the kernel reclaims them. */
static void free_lazily(unsigned int count)
{
	while (count--)
		must(madvise(map_and_touch(MB), MB, MADV_FREE));
}

#define REGION_BYTES (128UL << 20)
#define HUGE_PAGE_BYTES (2UL << 20)

static char *region;

static void open_region(int advice)
{
	region = aligned_alloc(HUGE_PAGE_BYTES, REGION_BYTES);
	must(madvise(region, REGION_BYTES, advice));
	memset(region, 1, REGION_BYTES);
}

static char *next_huge_page(void)
{
	static size_t offset;

	offset = (offset + HUGE_PAGE_BYTES) % REGION_BYTES;
	return region + offset;
}

static void open_mergeables(const struct settings *settings)
{
	(void)settings;
	open_region(MADV_MERGEABLE);
}

static void rewrite_mergeables(unsigned int count)
{
	while (count--)
		memset(next_huge_page(), 1, HUGE_PAGE_BYTES);
}

static void open_holes(const struct settings *settings)
{
	(void)settings;
	open_region(MADV_HUGEPAGE);
}

static void make_holes(unsigned int count)
{
	while (count--)
		must(madvise(next_huge_page(), HUGE_PAGE_BYTES / 2, MADV_DONTNEED));
}

const struct load memory_loads[] = {
	{ "mergeables", "2 MB of equal pages written again, for ksmd to merge", 1, open_mergeables,
	  rewrite_mergeables },
	{ "holes", "half a huge page given back, for khugepaged to fill in", 1, open_holes,
	  make_holes },
	{ "opens", "a new file in memory, opened and closed", 64, NULL, open_and_close },
	{ "unmaps", "a page unmapped beside a second thread: one TLB shootdown", 16, open_unmaps,
	  unmap },
	{ "lazy-frees", "a megabyte of clean pages, left for the kernel to reclaim", 1, NULL,
	  free_lazily },
	{},
};
