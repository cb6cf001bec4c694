// SPDX-License-Identifier: GPL-2.0
/* Saved files, through the commands that read them and every format. */
#include <errno.h>
#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/parse.h"
#include "cmd/cmd.h"
#include "fuzz.h"

static int file_of(const uint8_t *data, size_t size)
{
	int fd = memfd_create("saved", 0);

	assert(write(fd, data, size) == (ssize_t)size);
	return fd;
}

static int run(const char *options, int fd)
{
	char *line = xasprintf("kworkbpf %s -i /proc/self/fd/%d -o /dev/null", options, fd);
	char *argv[MAX_ARGUMENTS];
	struct config config;
	int result = config_parse(&config, add_arguments(argv, 0, line), argv, false);

	assert(!result);
	result = config.subcommand == CMD_TIMEHIST ? cmd_timehist(&config) : cmd_report(&config);
	config_free(&config);
	free(line);
	return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const reports[] = {
		"latency -H",	       "-I 1s -j",	"--format csv -s cpus",
		"--by class,cpu -C 0", "--format html", "--format prometheus",
		"-n *e* -F +ipc",
	};
	static const char *const atoms[] = { "timehist -j", "timehist --format csv",
					     "timehist --format trace", "timehist --date" };
	int fd = file_of(data, size);
	int result;

	setlocale(LC_CTYPE, size % 2 ? "C.UTF-8" : "C");
	result = run("report -H", fd);
	assert(!result || result == -EBADMSG || result == -ENODATA || result == -EXDEV);
	if (!result) {
		result = run(reports[size % ARRAY_SIZE(reports)], fd);
		assert(!result || result == -EINVAL);
	} else if (!run("timehist -g", fd)) {
		result = run(atoms[size % ARRAY_SIZE(atoms)], fd);
		assert(!result);
	}
	close(fd);
	return 0;
}
