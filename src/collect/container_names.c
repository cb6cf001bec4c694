// SPDX-License-Identifier: GPL-2.0
#include "collect/container_names.h"

#include <dirent.h>
#include <fcntl.h>
#include <json.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/container.h"
#include "util/base.h"

#define CONTAINER_LOGS "/var/log/containers" /* POD_NAMESPACE_CONTAINER-ID.log */
#define POD_LOGS "/var/log/pods"	     /* NAMESPACE_POD_UID */
#define DOCKER_CONFIG "/var/lib/docker/containers/%s/config.v2.json"

#define MAX_ENTRIES 100000 /* of a directory */
#define MAX_CONFIG_BYTES (1 << 20)
#define MAX_LOOKUPS 8
#define FIRST_PAUSE_NS (500 * NS_PER_MS)

/* A container that is due, and what has been found for it. */
struct search {
	struct container *container;
	char *pod;
	char *name;
};

struct searches {
	struct search *all;
	size_t count;
};

#define for_each_search(each, searches)                                                           \
	for (struct search *each = (searches)->all; (each) < (searches)->all + (searches)->count; \
	     (each)++)

static void set_text(char **text, char *value)
{
	free(*text);
	*text = value;
}

static void read_container_log(struct searches *searches, char *entry)
{
	const char *pod = strsep(&entry, "_"), *namespace = strsep(&entry, "_");
	char *id = entry ? strrchr(entry, '-') : NULL;

	if (!id || strlen(id) != strlen("-.log") + CONTAINER_ID_LEN)
		return;
	*id++ = '\0';
	for_each_search(search, searches) {
		if (strncmp(search->container->id, id, CONTAINER_ID_LEN) != 0)
			continue;
		set_text(&search->pod, xasprintf("%s/%s", namespace, pod));
		set_text(&search->name, xstrdup(entry));
	}
}

static void read_pod_log(struct searches *searches, char *entry)
{
	const char *namespace = strsep(&entry, "_"), *pod = strsep(&entry, "_");

	for_each_search(search, searches)
		if (entry && *entry && !strcmp(search->container->pod_uid, entry))
			set_text(&search->pod, xasprintf("%s/%s", namespace, pod));
}

static void scan(const char *path, struct searches *searches,
		 void (*read_entry)(struct searches *searches, char *entry))
{
	DIR *directory = opendir(path);
	struct dirent *entry;

	if (!directory)
		return;
	for (int i = 0; i < MAX_ENTRIES && (entry = readdir(directory)); i++)
		read_entry(searches, entry->d_name);
	closedir(directory);
}

static struct json_object *read_docker_config(const char *id)
{
	char *path = xasprintf(DOCKER_CONFIG, id);
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct json_object *config = NULL;
	struct stat status;

	free(path);
	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size <= MAX_CONFIG_BYTES)
		config = json_object_from_fd(fd);
	close(fd);
	return config;
}

/* Docker writes a slash before the name. */
static char *docker_name(const char *id)
{
	struct json_object *config = read_docker_config(id), *name;
	char *text = NULL;

	if (json_object_object_get_ex(config, "Name", &name) &&
	    json_object_is_type(name, json_type_string)) {
		const char *given = json_object_get_string(name);

		given += *given == '/';
		text = *given ? xasprintf("%.*s", NAME_MAX, given) : NULL;
	}
	json_object_put(config);
	return text;
}

static void conclude(struct search *search, uint64_t now_ns)
{
	struct container *container = search->container;
	bool is_whole;

	if (*container->id && !*container->pod_uid && !search->name)
		search->name = docker_name(container->id);
	if (search->pod || search->name) {
		char *name = container_compose_name(container, search->pod, search->name);

		container_set_name(container, name);
		free(name);
	}
	is_whole = *container->id ? search->name : search->pod;
	container->lookup.next_ns = now_ns + (FIRST_PAUSE_NS << container->lookup.count++);
	container->lookup.done = is_whole || container->lookup.count == MAX_LOOKUPS;
	free(search->pod);
	free(search->name);
}

void container_names_look_up(void)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct searches searches = { 0 };

	for_each_container(container)
		if (!container->lookup.done && container->lookup.next_ns <= now_ns)
			*APPEND(searches.all, searches.count) =
				(struct search){ .container = container };
	if (!searches.count)
		return;
	scan(POD_LOGS, &searches, read_pod_log);
	scan(CONTAINER_LOGS, &searches, read_container_log);
	for_each_search(search, &searches)
		conclude(search, now_ns);
	free(searches.all);
}
