// SPDX-License-Identifier: GPL-2.0
#include "format/json/saved.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/json/atoms.h"
#include "format/json/flight.h"
#include "format/json/report.h"
#include "format/json/row.h"
#include "format/json/split.h"
#include "util/text.h"

#define CHUNK_SIZE (64 << 10)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Besides white space, the punctuation of an array, which is what "jq -s" makes of a file. */
#define BETWEEN_OBJECTS " \t\r\n[,]" BYTE_ORDER_MARK

/* Instants are saved in whole microseconds, so neighbours may seem to overlap by a little. */
#define ROUNDING_NS (2 * NS_PER_US)

struct saved {
	char *name;
	int fd;
	int stop_fd;
	bool stopped;
	struct json_tokener *tokener;
	struct split split;	     /* the text of the last object read */
	struct json_object *object;  /* its outline */
	struct json_object *options; /* of the first report */
	struct interval latest;	     /* the header of the report that is furthest into the file */
	off_t furthest;		     /* how far reading had got before it went back */
	struct coding coding;
	const struct work *atom_work, *atom_holder;
	struct explanation explanation;
	bool ended;	    /* timehist's last line has been read */
	size_t line;	    /* where reading is; 0 after a seek */
	size_t object_line; /* where the last object began */
	size_t at, end;	    /* what is unread of the chunk */
	char chunk[CHUNK_SIZE];
};

int saved_open(struct saved **saved, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
			  : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return log_fail(-EIO, "cannot read %s: %s", path, strerror(errno));
	*saved = xcalloc(1, sizeof(**saved));
	(*saved)->name = text_printable(is_stdin ? "standard input" : path);
	(*saved)->fd = fd;
	(*saved)->stop_fd = -1;
	(*saved)->line = 1;
	require_json_memory(0, 1);
	(*saved)->tokener = json_tokener_new();
	json_tokener_set_flags((*saved)->tokener, JSON_TOKENER_STRICT);
	return 0;
}

static void forget_object(struct saved *saved)
{
	json_object_put(saved->object);
	split_free(&saved->split);
	texts_free(&saved->coding.scratch);
	free(saved->coding.where);
	work_release(saved->atom_work);
	work_release(saved->atom_holder);
	explanation_free(&saved->explanation);
	saved->object = NULL;
	saved->atom_work = saved->atom_holder = NULL;
	saved->coding = (struct coding){ 0 };
}

void saved_close(struct saved *saved)
{
	if (!saved)
		return;
	forget_object(saved);
	json_object_put(saved->options);
	interval_free(&saved->latest);
	json_tokener_free(saved->tokener);
	close(saved->fd);
	free(saved->name);
	free(saved);
}

void saved_stop_on(struct saved *saved, int fd)
{
	saved->stop_fd = fd;
}

off_t saved_tell(const struct saved *saved)
{
	off_t offset = lseek(saved->fd, 0, SEEK_CUR);

	return offset < 0 ? -1 : offset - (off_t)(saved->end - saved->at);
}

int saved_seek(struct saved *saved, off_t offset)
{
	off_t here = saved_tell(saved);

	saved->furthest = MAX(saved->furthest, here);
	if (lseek(saved->fd, offset, SEEK_SET) < 0)
		return log_fail(-EIO, "cannot go back in %s: %s", saved->name, strerror(errno));
	saved->at = saved->end = saved->line = 0;
	return 0;
}

/* Reports a fault in the object that is being read. */
static int fail_object(const struct saved *saved, const char *fault)
{
	if (!saved->object_line)
		return log_fail(-EBADMSG, "%s: %s", saved->name, fault);
	return log_fail(-EBADMSG, "%s, line %zu: %s", saved->name, saved->object_line, fault);
}

static int fail_foreign(const struct saved *saved)
{
	return fail_object(saved, "not a kworkbpf report; save one with 'kworkbpf -j -o FILE'");
}

static int fail_field(const struct saved *saved)
{
	char *fault = xasprintf("%s is not %s", saved->coding.where + 1, saved->coding.expected);
	int err = fail_object(saved, fault);

	free(fault);
	return err;
}

/* Gives 1 if there are unread bytes, and 0 at the end. */
static int fill(struct saved *saved)
{
	struct pollfd fds[] = { { saved->fd, POLLIN, 0 }, { saved->stop_fd, POLLIN, 0 } };
	ssize_t length;

	if (saved->at < saved->end)
		return 1;
	TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1));
	saved->stopped = fds[1].revents;
	if (saved->stopped)
		return 0;
	length = TEMP_FAILURE_RETRY(read(saved->fd, saved->chunk, sizeof(saved->chunk)));
	if (length < 0)
		return log_fail(-EIO, "cannot read %s: %s", saved->name, strerror(errno));
	saved->at = 0;
	saved->end = length;
	return length > 0;
}

static void consume(struct saved *saved, size_t length)
{
	const char *at = saved->chunk + saved->at, *end = at + length;

	for (; saved->line && (at = memchr(at, '\n', end - at)); at++)
		saved->line++;
	saved->at += length;
}

/* Whether the chunk holds the start of another object. */
static bool skip_gap(struct saved *saved)
{
	while (saved->at < saved->end && saved->chunk[saved->at] &&
	       strchr(BETWEEN_OBJECTS, saved->chunk[saved->at]))
		consume(saved, 1);
	return saved->at < saved->end;
}

bool saved_ready(struct saved *saved)
{
	return skip_gap(saved) || poll(&(struct pollfd){ saved->fd, POLLIN, 0 }, 1, 0) > 0;
}

/* NULL if it is not valid. */
static struct json_object *parse_piece(struct saved *saved, const char *text, size_t length)
{
	require_json_memory(length, saved->split.most_values);
	json_tokener_reset(saved->tokener);
	return json_tokener_parse_ex(saved->tokener, text, (int)length + 1);
}

static int parse_object(struct saved *saved)
{
	struct split *split = &saved->split;

	while (!split->complete) {
		int more = fill(saved);

		if (more < 0 || saved->stopped)
			return more;
		if (!more)
			return fail_object(saved, "cut short");
		consume(saved, split_feed(split, saved->chunk + saved->at, saved->end - saved->at));
		if (split->fault)
			return fail_object(saved, split->fault);
	}
	saved->object = parse_piece(saved, split->outline.data, split->outline.length - 1);
	return saved->object ? 1 : fail_object(saved, NOT_JSON);
}

/* Reads the next object, and gives its type. */
static int next_object(struct saved *saved, const char **type)
{
	uint64_t schema;
	int more;

	forget_object(saved);
	do
		more = fill(saved);
	while (more > 0 && !skip_gap(saved));
	if (more <= 0)
		return more;
	saved->object_line = saved->line;
	more = saved->chunk[saved->at] == '{' ? parse_object(saved) : fail_foreign(saved);
	if (more <= 0)
		return more;
	*type = read_text(json_object_object_get(saved->object, "type"));
	if (!read_number(json_object_object_get(saved->object, "schema"), UINT64_MAX, &schema) ||
	    !schema)
		return fail_foreign(saved);
	if (schema > SCHEMA_VERSION)
		return fail_object(saved, "saved in a newer schema; upgrade kworkbpf to read it");
	return *type ? 1 : fail_foreign(saved);
}

static int fail_empty(const struct saved *saved)
{
	return log_fail(-ENODATA, "%s is empty: it holds no report", saved->name);
}

/* The codec was given a list of one, so the path that it left begins with "[0]". */
static int fail_element(struct saved *saved, enum long_list list, size_t index)
{
	char *where = saved->coding.where;

	saved->coding.where =
		xasprintf(".%s[%zu]%s", long_list_keys[list], index, where + strlen("[0]"));
	free(where);
	return fail_field(saved);
}

static int read_list(struct saved *saved, enum long_list list, const struct codec *codec,
		     struct interval *interval)
{
	const struct buffer *pieces = &saved->split.lists[list];

	for (size_t at = 0, index = 0; at < pieces->length; index++) {
		size_t length = strlen(pieces->data + at);
		struct json_object *json = parse_piece(saved, pieces->data + at, length);
		bool good;

		if (!json)
			return fail_object(saved, NOT_JSON);
		good = codec->read(&saved->coding, NULL, json, interval);
		json_object_put(json);
		texts_free(&saved->coding.scratch);
		if (!good)
			return fail_element(saved, list, index);
		at += length + 1;
	}
	return 0;
}

static int read_report(struct saved *saved, struct interval *interval)
{
	saved->coding.scope = &interval->scope;
	if (!fields_read(&saved->coding, report_fields, saved->object, interval))
		return fail_field(saved);
	return read_list(saved, LIST_WORKS, &rows_codec, interval)
		       ?: read_list(saved, LIST_FLIGHTS, &flights_codec, interval);
}

/* Why the second cannot be summed with the first, to be freed; or NULL. A gap does no harm. */
static char *describe_break(const struct interval *first, const struct interval *second)
{
	if (strcmp(first->host, second->host) != 0)
		return xasprintf("saved on host %s, and the reports before it on %s", second->host,
				 first->host);
	if (strcmp(first->kernel, second->kernel) != 0)
		return xasprintf("saved on kernel %s, and the reports before it on %s",
				 second->kernel, first->kernel);
	if (second->start_ns + ROUNDING_NS >= first->start_ns + first->elapsed_ns)
		return NULL;
	/* The date may be set at any time, but only a boot takes the monotonic clock back. */
	if (second->start_ns < first->start_ns && second->start_unix_ns > first->start_unix_ns)
		return xstrdup("saved in another boot than the reports before it");
	return xstrdup("begins before the report before it ends, so it is a repeat, overlaps it or "
		       "is out of order");
}

static int check_sequence(struct saved *saved, const struct interval *interval)
{
	struct json_object *options = json_object_object_get(saved->object, "options");
	char *cause = NULL, *shown;

	if (!saved->options)
		saved->options = json_object_get(options);
	else if (!json_object_equal(options, saved->options))
		cause = xstrdup("saved with other options than the reports before it");
	else if (saved->furthest && saved_tell(saved) <= saved->furthest)
		return 0; /* it was checked when it was first read */
	else
		cause = describe_break(&saved->latest, interval);
	if (!cause) {
		interval_free(&saved->latest);
		interval_add_header(&saved->latest, interval);
		return 0;
	}
	text_append(&cause, "; read each run from a file of its own");
	shown = text_printable(cause); /* a newline in a host's name must not begin a line */
	fail_object(saved, shown);
	free(shown);
	free(cause);
	return -EXDEV;
}

int saved_read(struct saved *saved, struct interval *interval)
{
	const char *type = "";
	int more = next_object(saved, &type);

	if (more <= 0)
		return more || saved->options ? more : fail_empty(saved);
	if (!strcmp(type, "atom") || !strcmp(type, "end"))
		return fail_object(saved, "saved by timehist; read it with 'kworkbpf timehist -i'");
	if (strcmp(type, "report") != 0)
		return fail_foreign(saved);
	more = read_report(saved, interval) ?: check_sequence(saved, interval) ?: 1;
	forget_object(saved);
	if (more < 0)
		interval_free(interval);
	return more;
}

static int read_end(struct saved *saved, struct interval *sum)
{
	struct interval end = { 0 };

	saved->ended = fields_read(&saved->coding, end_fields, saved->object, &end);
	if (saved->ended)
		interval_add_header(sum, &end);
	interval_free(&end);
	return saved->ended ? 1 : fail_field(saved);
}

int saved_read_atom(struct saved *saved, struct atom *atom, struct interval *sum)
{
	struct atom_record record = { .work.number = NO_NUMBER,
				      .atom = { .run_ns = UNKNOWN_NS, .delay_ns = UNKNOWN_NS } };
	const char *type = "";
	int more;

	while ((more = next_object(saved, &type)) > 0 && !strcmp(type, "end"))
		if (read_end(saved, sum) < 0)
			return -EBADMSG;
	if (more < 0 || (!more && (saved->ended || saved->stopped)))
		return more;
	if (!more)
		return saved->object_line ? fail_object(saved, "cut short after this line")
					  : fail_empty(saved);
	if (!strcmp(type, "report"))
		return fail_object(saved,
				   "not saved by timehist; read it with 'kworkbpf report -i'");
	if (strcmp(type, "atom") != 0)
		return fail_foreign(saved);
	more = fields_read(&saved->coding, atom_fields, saved->object, &record);
	saved->atom_holder = record.atom.holder;
	saved->explanation = record.atom.explanation;
	if (!more)
		return fail_field(saved);
	if (!record.work.name)
		return fail_object(saved, "name is not text");
	saved->ended = false;
	*atom = record.atom;
	atom->work = saved->atom_work = work_intern(&record.work);
	return 1;
}
