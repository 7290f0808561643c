/* What Caliper's configs and options mean in pmpiprof's settings. */
#pragma once

#include "core/phrase.h"
#include "core/settings.h"

/* Adds what `text` asks for to `settings`. With `for_real` it also sets metadata, and warns of each
 * name that has no equivalent. Fails on bad syntax or a bad value, part of the way through. */
enum status caliper_translate(const char *text, struct settings *settings, bool for_real);

/* Caliper's spelling of one of its configs, with an equivalent or not; null for any other name. */
const char *caliper_config_named(struct phrase name);

/* Whether Caliper has a config or an option of this name. */
bool caliper_knows(struct phrase name);

/* Whether a well-formed `text` names this config. */
bool caliper_has_config(const char *text, const char *config);
