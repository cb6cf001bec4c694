// SPDX-License-Identifier: GPL-2.0
#include "collect/devices.h"

#include <dirent.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/base.h"

#define PCI_DEVICES "/sys/bus/pci/devices"
#define SCAN_LIFE_NS NS_PER_S

struct pci_device {
	char *path;
	int wired_line;	      /* the line of its interrupt pin, if it has no MSI; or 0 */
	struct device device; /* unnamed until it is first asked for */
};

/* Reads a small file, and gives "" if it cannot. Frees the path. */
static char *read_text(char *path, char *text, size_t size)
{
	FILE *file = fopen(path, "re");

	text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
	free(path);
	return text;
}

/* Copies the last part of the first path that matches below a directory. False if none does. */
static bool find_child(const char *directory, const char *pattern, char *name)
{
	char *full = xasprintf("%s/%s", directory, pattern);
	glob_t found;
	bool any = !glob(full, 0, NULL, &found);

	if (any)
		snprintf(name, NAME_MAX + 1, "%s", strrchr(found.gl_pathv[0], '/') + 1);
	globfree(&found);
	free(full);
	return any;
}

static void read_driver(const char *path, char *driver)
{
	char *link = xasprintf("%s/driver", path), target[PATH_MAX] = "";

	if (readlink(link, target, sizeof(target) - 1) < 0)
		*target = '\0';
	snprintf(driver, NAME_MAX + 1, "%.*s", NAME_MAX, basename(target));
	free(link);
}

/* People know a device by the interface, controller or disk that it provides. */
static void describe(const char *path, struct device *device)
{
	static const char *const children[] = { "net/*", "nvme/*", "block/*", "infiniband/*",
						"drm/card*" };
	/* On a virtio device, those and the real driver are one level further down. */
	char *inner = find_child(path, "virtio[0-9]*", device->name)
			      ? xasprintf("%s/%s", path, device->name)
			      : xstrdup(path);

	snprintf(device->name, sizeof(device->name), "%s", basename(inner));
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		if (find_child(inner, children[i], device->name))
			break;
	read_driver(inner, device->driver);
	free(inner);
}

void devices_free(struct devices *devices)
{
	for (size_t i = 0; i < devices->nr_pci; i++)
		free(devices->pci[i].path);
	free(devices->pci);
	counts_free(&devices->msi_owners);
	*devices = (struct devices){ 0 };
}

static void add_pci_device(struct devices *devices, const char *address)
{
	struct pci_device *pci = APPEND(devices->pci, devices->nr_pci);
	char *path = xasprintf(PCI_DEVICES "/%s/msi_irqs", address), text[16];
	DIR *lines = opendir(path);

	free(path);
	*pci = (struct pci_device){ .path = xasprintf(PCI_DEVICES "/%s", address) };
	if (!lines) {
		pci->wired_line = (int)strtol(
			read_text(xasprintf("%s/irq", pci->path), text, sizeof(text)), NULL, 10);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(lines));)
		if (entry->d_name[0] != '.')
			*counts_at(&devices->msi_owners, (int)strtol(entry->d_name, NULL, 10)) =
				devices->nr_pci;
	closedir(lines);
}

static void scan(struct devices *devices)
{
	DIR *bus = opendir(PCI_DEVICES);

	devices_free(devices);
	devices->scanned_ns = clock_ns(CLOCK_MONOTONIC);
	if (!bus)
		return;
	for (const struct dirent *entry; (entry = readdir(bus));)
		if (entry->d_name[0] != '.')
			add_pci_device(devices, entry->d_name);
	closedir(bus);
}

static const struct device *described(struct pci_device *pci)
{
	if (!pci->device.name[0])
		describe(pci->path, &pci->device);
	return &pci->device;
}

/* Frees the path. */
static bool exists(char *path)
{
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

/* The line may have gone to another device since the scan, so this checks. */
static const struct device *msi_owner(const struct devices *devices, int line)
{
	uint64_t number = counts_get(&devices->msi_owners, line);
	struct pci_device *pci = number ? &devices->pci[number - 1] : NULL;

	return pci && exists(xasprintf("%s/msi_irqs/%d", pci->path, line)) ? described(pci) : NULL;
}

static bool is_msi(int line)
{
	char chip[64];

	return strstr(
		read_text(xasprintf("/sys/kernel/irq/%d/chip_name", line), chip, sizeof(chip)),
		"MSI");
}

/* Devices share wired lines, so the handler's name must single out one of them. */
static const struct device *wired_owner(const struct devices *devices, int line,
					const char *handler)
{
	const struct device *owner = NULL;

	for (size_t i = 0; line && i < devices->nr_pci; i++) {
		struct pci_device *pci = &devices->pci[i];
		const struct device *device = pci->wired_line == line ? described(pci) : NULL;

		if (!device || !device->driver[0])
			continue;
		if (!strcmp(handler, device->name) || strstr(handler, basename(pci->path)))
			return device;
		if (strncmp(handler, device->driver, strlen(device->driver)) != 0)
			continue;
		if (owner)
			return NULL;
		owner = device;
	}
	return owner;
}

/* Off the PCI bus, sysfs lists no lines. But handlers are named after devices: "virtio0-input". */
static bool find_by_name(struct device *device, const char *handler)
{
	static const char *const buses[] = { "virtio", "platform" };
	int length = (int)strcspn(handler, "-/");

	for (size_t i = 0; length && *handler != '.' && i < ARRAY_SIZE(buses); i++) {
		char *path = xasprintf("/sys/bus/%s/devices/%.*s", buses[i], length, handler);
		bool found = exists(xasprintf("%s/driver", path));

		if (found)
			describe(path, device);
		free(path);
		if (found)
			return true;
	}
	return false;
}

const struct device *devices_find(struct devices *devices, int line, const char *handler)
{
	const struct device *device = msi_owner(devices, line);

	if (device)
		return device;
	if (find_by_name(&devices->other, handler))
		return &devices->other;
	if (is_msi(line) || clock_ns(CLOCK_MONOTONIC) - devices->scanned_ns > SCAN_LIFE_NS)
		scan(devices);
	return msi_owner(devices, line) ?: wired_owner(devices, line, handler);
}
