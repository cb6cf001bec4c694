// SPDX-License-Identifier: GPL-2.0
/* A generator of known amounts of kernel work, which also times itself. */
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "load.h"

static const struct load *const lists[] = { network_loads,   item_loads,   task_loads,
					    interrupt_loads, memory_loads, NULL };

static void print_usage(FILE *out)
{
	fputs("Usage: workload [OPTIONS] LOAD COUNT\n"
	      "Does COUNT operations, then prints a line of JSON with the time that they took.\n\n"
	      "  -C CPU      run on this CPU\n"
	      "  -P CPU      run the second thread, if there is one, on this CPU\n"
	      "  -a ADDRESS  bind the receiving socket here (default 127.0.0.1)\n"
	      "  -n FILE     make the receiving socket in this network namespace\n"
	      "  -R RATE     do no more than this many a second\n"
	      "  -r          do a round of COUNT for each line of standard input\n"
	      "  -q          print nothing\n\n"
	      "One operation of each load is:\n",
	      out);
	for (const struct load *const *list = lists; *list; list++)
		for (const struct load *load = *list; load->name; load++)
			fprintf(out, "  %-14s %s\n", load->name, load->help);
}

static const struct load *find_load(const char *name)
{
	for (const struct load *const *list = lists; *list; list++)
		for (const struct load *load = *list; load->name; load++)
			if (!strcmp(load->name, name))
				return load;
	errx(2, "no such load: %s", name);
}

static int parse_number(const char *text, int least)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < least || number > INT_MAX)
		errx(2, "not a number from %d up: %s", least, text);
	return number;
}

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* An operation's time is taken from the 10th-percentile batch, which nothing else disturbed. */
static void print_round(int count, long long elapsed_ns, double *each_ns, size_t batches)
{
	struct rusage usage;

	qsort(each_ns, batches, sizeof(*each_ns), compare_times);
	getrusage(RUSAGE_SELF, &usage);
	printf("{\"pid\": %d, \"count\": %d, \"elapsed_ns\": %lld, \"each_ns\": %.1f, "
	       "\"cpu_ns\": %lld, \"switches\": %ld}\n",
	       getpid(), count, elapsed_ns, each_ns[batches / 10],
	       (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000LL +
		       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000LL,
	       usage.ru_nvcsw + usage.ru_nivcsw);
	fflush(stdout);
}

static void sleep_until(long long ns)
{
	struct timespec then = { ns / 1000000000, ns % 1000000000 };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, NULL);
}

static void run_round(const struct load *load, int count, int rate, bool quiet)
{
	size_t batches = howmany((size_t)count, load->batch);
	double *each_ns = calloc(batches, sizeof(*each_ns));
	long long start_ns, last_ns;

	if (!each_ns)
		err(1, "calloc");
	set_partner_running(true);
	start_ns = last_ns = clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < batches; i++) {
		unsigned int size = MIN(load->batch, count - i * load->batch);
		long long before_ns = last_ns;

		if (rate)
			sleep_until(start_ns + i * load->batch * 1000000000LL / rate);
		load->run(size);
		last_ns = clock_ns(CLOCK_MONOTONIC);
		each_ns[i] = (double)(last_ns - before_ns) / size;
	}
	set_partner_running(false);
	if (!quiet)
		print_round(count, last_ns - start_ns, each_ns, batches);
	free(each_ns);
}

int main(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	struct settings settings = { .partner_cpu = -1, .address = "127.0.0.1" };
	bool rounds = false, quiet = false;
	const struct load *load;
	int option, count, rate = 0;

	while ((option = getopt_long(argc, argv, "C:P:a:n:R:rqh", options, NULL)) != -1) {
		switch (option) {
		case 'C':
			pin_to(parse_number(optarg, 0));
			break;
		case 'P':
			settings.partner_cpu = parse_number(optarg, 0);
			break;
		case 'a':
			settings.address = optarg;
			break;
		case 'n':
			settings.netns = optarg;
			break;
		case 'R':
			rate = parse_number(optarg, 1);
			break;
		case 'r':
			rounds = true;
			break;
		case 'q':
			quiet = true;
			break;
		case 'h':
			print_usage(stdout);
			return 0;
		default:
			return 2;
		}
	}
	if (argc - optind != 2) {
		print_usage(stderr);
		return 2;
	}
	load = find_load(argv[optind]);
	count = parse_number(argv[optind + 1], 1);
	if (load->open)
		load->open(&settings);
	if (!rounds)
		run_round(load, count, rate, quiet);
	for (int c; rounds && (c = getchar()) != EOF;)
		if (c == '\n')
			run_round(load, count, rate, quiet);
	return 0;
}
