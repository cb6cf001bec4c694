// SPDX-License-Identifier: GPL-2.0
#include "model/container.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

#define HEX_DIGITS "0123456789abcdef"
#define STATIC_POD_UID_LEN 32 /* a hash, without dashes */
#define SHORT_UID_LEN 8
#define SHORT_ID_LEN 12
#define CONMON "conmon-"

static struct container *by_path, *by_name;

/* Finds the last "pod<uid>", and gives where it ends; or the path itself if there is none. */
static const char *parse_pod(const char *path, char *uid)
{
	const char *end = path;

	for (const char *at = path; (at = strstr(at, "pod"));) {
		size_t length = strspn(at += strlen("pod"), HEX_DIGITS "-_");

		if (length != POD_UID_LEN && length != STATIC_POD_UID_LEN)
			continue;
		*(char *)mempcpy(uid, at, length) = '\0';
		end = at + length;
	}
	/* To systemd a dash means nesting, so its driver writes underscores. */
	while ((uid = strchr(uid, '_')))
		*uid = '-';
	return end;
}

/* Where the last container id begins, or NULL. */
static const char *find_id(const char *text)
{
	const char *id = NULL;

	while (*text) {
		size_t length = strspn(text, HEX_DIGITS);

		if (length == CONTAINER_ID_LEN)
			id = text;
		text += MAX(length, 1);
	}
	return id;
}

/*
 * The runtimes and cgroup drivers differ only in what surrounds the pod's uid and the container's
 * id: "kubepods-besteffort-pod<uid>.slice/crio-<id>.scope", "pod<uid>/<id>", "docker/<id>".
 */
static bool parse(const char *path, struct container *container)
{
	const char *after_pod = parse_pod(path, container->pod_uid), *id = find_id(after_pod);
	/* CRI-O and Podman give a container's monitor a cgroup of its own, with the same id. */
	bool is_monitor = id && (size_t)(id - path) >= strlen(CONMON) &&
			  !strncmp(id - strlen(CONMON), CONMON, strlen(CONMON));

	if (!id && after_pod == path)
		return false;
	if (id)
		memcpy(container->id, id, CONTAINER_ID_LEN);
	container->below =
		xasprintf("%s%s", is_monitor ? "/conmon" : "", strchrnul(id ?: after_pod, '/'));
	return true;
}

struct container *container_first(void)
{
	return by_path;
}

struct container *container_find(const char *path)
{
	struct container *container = NULL;

	if (path)
		HASH_FIND_STR(by_path, path, container);
	return container;
}

struct container *container_hold(const char *path)
{
	struct container *container = container_find(path), parsed = { 0 };

	if (!container) {
		if (!path || !parse(path, &parsed))
			return NULL;
		container = xcalloc(1, sizeof(*container));
		*container = parsed;
		container->path = xstrdup(path);
		HASH_ADD_KEYPTR(hh, by_path, container->path, strlen(path), container);
	}
	container->refs++;
	return container;
}

static void forget_name(struct container *container)
{
	if (container->name)
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the table */
		HASH_DELETE(by_name, by_name, container);
	free(container->name);
}

void container_release(const char *path)
{
	struct container *container = container_find(path);

	if (!container || --container->refs)
		return;
	forget_name(container);
	HASH_DEL(by_path, container);
	free(container->path);
	free(container->below);
	free(container);
}

char *container_compose_name(const struct container *container, const char *pod, const char *name)
{
	char *text = xstrdup(pod);

	if (!pod && *container->pod_uid)
		text = xasprintf("pod%.*s", SHORT_UID_LEN, container->pod_uid);
	if (name)
		text_append(&text, "%s%s", text ? "/" : "", name);
	else if (*container->id)
		text_append(&text, "%s%.*s", text ? "/" : "", SHORT_ID_LEN, container->id);
	text_append(&text, "%s", container->below);
	return text;
}

void container_set_name(struct container *container, const char *name)
{
	struct container *owner;

	HASH_FIND(by_name, by_name, name, strlen(name), owner);
	if (owner == container)
		return;
	forget_name(container);
	container->name = owner ? xasprintf("%s:%.*s", name, SHORT_UID_LEN,
					    *container->id ? container->id : container->pod_uid)
				: xstrdup(name);
	HASH_ADD_KEYPTR(by_name, by_name, container->name, strlen(container->name), container);
}

/* A name has a part for each part of the ids, so the ancestor's lacks as many as its ids lack. */
void container_name_ancestor(const char *ancestor_path, const char *path)
{
	struct container *ancestor = container_find(ancestor_path), *below = container_find(path);
	char *ancestor_ids, *ids, *name;

	if (!ancestor || ancestor->name || !below || !below->name)
		return;
	ancestor_ids = container_compose_name(ancestor, NULL, NULL);
	ids = container_compose_name(below, NULL, NULL);
	name = xstrdup(below->name);
	if (!strncmp(ids, ancestor_ids, strlen(ancestor_ids))) {
		for (const char *at = ids + strlen(ancestor_ids); *at; at++)
			if (*at == '/' && strchr(name, '/'))
				*strrchr(name, '/') = '\0';
		container_set_name(ancestor, name);
	}
	free(name);
	free(ids);
	free(ancestor_ids);
}

char *cgroup_name(const char *path)
{
	const struct container *container = container_find(path);

	if (!container)
		return NULL;
	return xstrdup(container->name) ?: container_compose_name(container, NULL, NULL);
}
