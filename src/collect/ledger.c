// SPDX-License-Identifier: GPL-2.0
#include "collect/ledger.h"

#include <bpf/bpf.h>
#include <string.h>

#include "collect/sums.h"
#include "util/base.h"

/* Naming a row anew costs the kernel microseconds, so a work's row is kept through long pauses. */
#define WORK_IDLE_NS (60 * NS_PER_S)

#define ROWS_AHEAD 2

void ledger_open(struct ledger *ledger, struct tracer *tracer, struct names *names)
{
	*ledger = (struct ledger){
		.tracer = tracer,
		.names = names,
		.accounts = xcalloc(tracer->nr_rows, sizeof(*ledger->accounts)),
		.paid_ns = xcalloc(tracer->settings.nr_cpus, sizeof(*ledger->paid_ns)),
	};
}

static void close_account(struct account *account)
{
	work_release(account->work);
	free(account->seen);
	*account = (struct account){ 0 };
}

void ledger_close(struct ledger *ledger)
{
	for (uint32_t row = 0; row < ledger->nr_accounts; row++)
		close_account(&ledger->accounts[row]);
	free(ledger->accounts);
	free(ledger->paid_ns);
}

struct account *ledger_account(struct ledger *ledger, uint32_t row)
{
	const struct tracer *tracer = ledger->tracer;
	struct account *account;
	struct label *label;

	if (row >= tracer->nr_rows)
		return NULL;
	account = &ledger->accounts[row];
	label = &tracer->labels[row];
	if (account->work)
		return account;
	if (!LOAD(label->id))
		return NULL;

	account->work = names_row(ledger->names, row);
	account->cpu = (int)label->cpu;
	account->overflow = work_is_overflow(account->work);
	account->shown = !label->hidden && (tracer->settings.shown & CLASS_BIT(label->name.class));
	if (label->name.func && !label->name.symbol[0]) {
		/* For the parts and sources that will be named after it. */
		snprintf(label->name.symbol, SYMBOL_LEN, "%s",
			 symbols_function(&ledger->names->symbols, label->name.func));
		label->in_module = account->work->module;
	}
	ledger->nr_named++;
	ledger->nr_accounts = MAX(ledger->nr_accounts, row + 1);
	return account;
}

void ledger_name_new_rows(struct ledger *ledger)
{
	uint64_t taken = LOAD(ledger->tracer->bpf->bss->rows_taken);

	if (ledger->nr_named == taken)
		return;
	/* Rows are first handed out in order. */
	for (uint32_t row = 1; row <= MIN(taken, ledger->tracer->nr_rows); row++)
		ledger_account(ledger, row);
}

/* Gives the CPU time of all the atoms that have been read. */
static uint64_t read_account(struct ledger *ledger, uint32_t index, struct interval *interval)
{
	const struct tracer *tracer = ledger->tracer;
	struct account *account = &ledger->accounts[index];
	struct row *row = interval_row(interval, account->work, account->cpu);
	uint64_t count, cpu_ns;

	if (!account->seen)
		account->seen = seen_new(tracer->settings.nr_meters);
	count = sums_take(&tracer->rows[index], account->seen, row, &cpu_ns);
	if (tracer->settings.nr_meters)
		sums_take_counters(&tracer->row_meters[index], account->seen, row);
	/* Its CPU may have come and gone since the last look. */
	if (count)
		cpus_add(&interval->online, account->cpu);
	if (account->overflow)
		interval->lost.overflow += count;
	return cpu_ns;
}

void ledger_read_row(struct ledger *ledger, uint32_t row, struct interval *interval,
		     uint64_t now_ns)
{
	struct account *account = &ledger->accounts[row];
	const struct sums *sums = &ledger->tracer->rows[row];
	uint64_t cpu_ns = LOAD(sums->cpu_ns), steps = LOAD(sums->steps);

	if (steps != account->steps || account->running || !account->active_ns)
		account->active_ns = now_ns;
	if (steps != account->steps && account->shown)
		cpu_ns = read_account(ledger, row, interval);
	account->steps = steps;
	account->finished_ns = cpu_ns + LOAD(sums->moved_ns);
	account->running = false;
	account->running_ns = 0;
}

/* A row's first line tells whether it has changed, and so whether the rest is worth fetching. */
static void fetch_ahead(const struct ledger *ledger, uint32_t row)
{
	const struct sums *rows = ledger->tracer->rows;
	const struct account *next;

	if (row + 2 * ROWS_AHEAD >= ledger->nr_accounts)
		return;
	__builtin_prefetch(&rows[row + 2 * ROWS_AHEAD]);
	next = &ledger->accounts[row + ROWS_AHEAD];
	if (next->seen && LOAD(rows[row + ROWS_AHEAD].steps) != next->steps) {
		sums_fetch(&rows[row + ROWS_AHEAD], next->seen);
		__builtin_prefetch(next->work, 1);
	}
}

void ledger_read_rows(struct ledger *ledger, struct interval *interval, uint64_t now_ns)
{
	ledger_name_new_rows(ledger);
	for (uint32_t row = 1; row < ledger->nr_accounts; row++) {
		fetch_ahead(ledger, row);
		if (ledger->accounts[row].work)
			ledger_read_row(ledger, row, interval, now_ns);
	}
}

void ledger_add_running(struct ledger *ledger, uint32_t row, uint64_t cpu_ns)
{
	ledger->accounts[row].running = true;
	ledger->accounts[row].running_ns += cpu_ns;
}

/* Finished and running time together never fall, though a racing reader may see them dip. */
static uint64_t due_ns(const struct account *account)
{
	uint64_t total_ns = account->finished_ns + account->running_ns;

	return account->shown && total_ns > account->credited_ns ? total_ns - account->credited_ns
								 : 0;
}

static void credit(struct account *account, struct interval *interval, uint64_t cpu_ns)
{
	struct row *row = interval_row(interval, account->work, account->cpu);

	account->credited_ns += cpu_ns;
	row->cpu_ns += cpu_ns;
	row_add_share(row, &(struct cpu_share){ .cpu = account->cpu, .cpu_ns = cpu_ns });
}

enum turn {
	TURN_FINISHED,
	TURN_RUNNING_WORK,
	TURN_RUNNING_TASK,
	TURN_IDLE,
	NR_TURNS,
};

static enum turn turn_of(const struct account *account)
{
	if (account->work->class != CLASS_SCHED)
		return account->running ? TURN_RUNNING_WORK : TURN_FINISHED;
	if (!account->work->number)
		return TURN_IDLE;
	return account->running ? TURN_RUNNING_TASK : TURN_FINISHED;
}

/*
 * Rows are read just after the clock, so a full CPU may seem to have had more time than there was.
 * The excess stays due until the next reading, from those whom the wait misrepresents least.
 */
void ledger_credit_cpu_time(struct ledger *ledger, struct interval *interval)
{
	for (enum turn turn = 0; turn < NR_TURNS; turn++) {
		for (uint32_t row = 1; row < ledger->nr_accounts; row++) {
			struct account *account = &ledger->accounts[row];
			uint64_t *paid_ns = &ledger->paid_ns[account->cpu];
			uint64_t cpu_ns = due_ns(account);

			if (!account->work || !cpu_ns || turn != turn_of(account))
				continue;
			if (!work_is_part(account->work)) {
				cpu_ns = MIN(cpu_ns, interval->elapsed_ns - *paid_ns);
				*paid_ns += cpu_ns;
			}
			if (cpu_ns)
				credit(account, interval, cpu_ns);
		}
	}
}

void ledger_begin_interval(struct ledger *ledger)
{
	memset(ledger->paid_ns, 0, ledger->tracer->settings.nr_cpus * sizeof(*ledger->paid_ns));
}

/* The entry of its CPU's cache that leads to a row, or NULL. */
static __u64 *cached_at(const struct tracer *tracer, uint32_t row)
{
	const struct label *label = &tracer->labels[row];
	__u64 *entry = cache_entry(&tracer->cpus[label->cpu], label->id);

	return LOAD(*entry) == (label->id ^ row) ? entry : NULL;
}

/* Makes a row impossible to find. An atom that found it just before may still end up in it. */
static void retire(struct tracer *tracer, uint32_t row)
{
	int row_ids = bpf_map__fd(tracer->bpf->maps.row_ids);
	__u64 key = row_key(tracer->labels[row].id, tracer->labels[row].cpu);
	uint32_t current;
	__u64 *cached;

	if (!bpf_map_lookup_elem(row_ids, &key, &current) && current == row)
		bpf_map_delete_elem(row_ids, &key);
	cached = cached_at(tracer, row);
	if (cached)
		STORE(*cached, 0);
}

static void free_row(struct tracer *tracer, uint32_t row)
{
	if (tracer->settings.split)
		memset(tracer_party(tracer, row, 0), 0,
		       ROW_PARTIES * party_size(&tracer->settings));
	if (tracer->settings.nr_meters)
		tracer->row_meters[row] = (struct readings){ 0 };
	tracer->rows[row] = (struct sums){ 0 };
	tracer->labels[row] = (struct label){ 0 };
	bpf_map_update_elem(bpf_map__fd(tracer->bpf->maps.free_rows), NULL, &row, BPF_ANY);
	__sync_fetch_and_sub(&tracer->bpf->bss->rows_in_use, 1);
}

static bool is_settled(const struct ledger *ledger, uint32_t row)
{
	const struct account *account = &ledger->accounts[row];

	return !cached_at(ledger->tracer, row) && !due_ns(account) &&
	       LOAD(ledger->tracer->rows[row].steps) == account->steps;
}

/* Once half of the room is taken, idle rows are retired, and freed if they are idle next time. */
void ledger_recycle(struct ledger *ledger, uint64_t now_ns)
{
	struct tracer *tracer = ledger->tracer;
	bool crowded = 2 * LOAD(tracer->bpf->bss->rows_in_use) > tracer->settings.max_fine_rows;

	/* A part that is not yet named needs its parent's label. */
	if (crowded)
		ledger_name_new_rows(ledger);
	for (uint32_t row = 1; row < ledger->nr_accounts; row++) {
		struct account *account = &ledger->accounts[row];
		uint64_t idle_ns = now_ns - account->active_ns;
		enum grain grain;

		if (!account->work || !account->active_ns || !idle_ns || account->running ||
		    !(crowded || account->retiring))
			continue;
		grain = tracer->labels[row].grain;
		if (account->retiring && is_settled(ledger, row)) {
			free_row(tracer, row);
			close_account(account);
		} else if (grain == GRAIN_FINE || (grain == GRAIN_WORK && idle_ns > WORK_IDLE_NS)) {
			retire(tracer, row);
			account->retiring = true;
		}
	}
}
