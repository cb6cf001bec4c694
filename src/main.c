// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/options.h"
#include "cli/parse.h"
#include "cmd/cmd.h"
#include "model/work.h"
#include "session/sink.h"
#include "util/log.h"
#include "util/stall.h"

static int run(const struct config *config)
{
	static int (*const commands[NR_SUBCOMMANDS])(const struct config *config) = {
		[CMD_TOP] = cmd_top,	    [CMD_REPORT] = cmd_report,
		[CMD_LATENCY] = cmd_report, [CMD_TIMEHIST] = cmd_timehist,
		[CMD_SERVE] = cmd_serve,    [CMD_DIFF] = cmd_diff,
		[CMD_CHECK] = cmd_check,    [CMD_PROFILE] = cmd_report,
		[CMD_WHY] = cmd_report,
	};

	log_set_verbose(config->given[OPT_VERBOSE]);
	if (config->given[OPT_HELP])
		help_print(stdout, config);
	else if (config->given[OPT_VERSION])
		puts("kworkbpf " VERSION);
	else if (config->given[OPT_LIST_FIELDS])
		help_print_fields(stdout);
	else
		return commands[config->subcommand](config);
	return 0;
}

static int exit_status(int result)
{
	if (result >= 0)
		return result;
	if (result == -EPIPE)
		return EXIT_SUCCESS;
	return result == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct sink standard = { .name = STDOUT_NAME, .file = stdout };
	struct config config;
	int result;

	/* Only the character set follows the locale, so numbers look the same everywhere. */
	setlocale(LC_CTYPE, "");
	/* A closed pipe or a file past its size limit must make write() fail, and not kill us. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	stall_guard_stderr();
	/*
	 * Whatever this file is called, why must be able to tell its own cost from the machine's.
	 */
	prctl(PR_SET_NAME, TRACER_COMM);

	result = config_parse(&config, argc, argv, isatty(STDOUT_FILENO));
	if (!result)
		result = run(&config);
	if (!result)
		result = sink_flush(&standard);
	config_free(&config);
	return exit_status(result);
}
