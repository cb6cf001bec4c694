/* SPDX-License-Identifier: GPL-2.0 */
/* Which device an IRQ line belongs to, according to sysfs. */
#pragma once

#include <limits.h>

#include "model/counts.h"

struct device {
	char name[NAME_MAX + 1];   /* "eth0", "nvme0"; or else its address on the bus */
	char driver[NAME_MAX + 1]; /* may be empty */
};

/* What the last scan of the PCI bus found. A zeroed one is ready. */
struct devices {
	struct pci_device *pci;
	size_t nr_pci;
	struct counts msi_owners; /* by line: an index in pci, plus one */
	uint64_t scanned_ns;
	struct device other; /* the last answer that was not a PCI device */
};

/* The device of the handler with this name, valid until the next call; or NULL. */
const struct device *devices_find(struct devices *devices, int line, const char *handler);
void devices_free(struct devices *devices);
