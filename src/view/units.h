/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers for people to read. Each function fills the buffer and returns it. */
#pragma once

#include <stdint.h>

#define NUMBER_LEN 32

/* A buffer that lasts to the end of the block: format_ns(NUMBER_BUFFER, ns). */
#define NUMBER_BUFFER ((char[NUMBER_LEN]){ 0 })

char *format_ns(char *buffer, uint64_t ns);	    /* "958 ns", "2.0 us", "61 ms", "3.5 h" */
char *format_scaled(char *buffer, double number);   /* "0.2", "412", "8.3k", "41M" */
char *format_percent(char *buffer, double percent); /* "16.0", or "<0.1"; no sign */
char *format_instant(char *buffer, uint64_t ns);    /* "86012.120004" */
char *format_date(char *buffer, uint64_t unix_ns);  /* "2027-01-02T06:55:08.120Z" */
char *format_precise_date(char *buffer, uint64_t unix_ns); /* the same, to the microsecond */

/* Adds the fraction of this time's last second, ".120004", to a time that is in the buffer. */
char *append_microseconds(char *buffer, uint64_t ns, const char *suffix);

/* Every digit, with a point before the last few: 1500 with 3 decimals is "1.500". */
char *format_fixed(char *buffer, uint64_t number, int decimals);
