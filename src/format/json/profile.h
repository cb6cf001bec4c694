/* SPDX-License-Identifier: GPL-2.0 */
/* The payload "profile" of a row or an atom, and the options that it was made with. */
#pragma once

#include "format/json/field.h"

/* Of a struct profile *. Its field has no key: it writes "profile" itself, unless that is NULL. */
extern const struct codec profile_codec;

/* One figure of a struct profile *: the argument says which, and the members are an entry's. */
extern const struct codec entries_codec;
extern const struct field delay_fields[];

/* Of a struct sampling. Its field has no key either, and nothing is written if it is off. */
extern const struct codec sampling_codec;
