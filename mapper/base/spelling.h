/* Telling what a misspelt name was meant to be. */
#ifndef OM_BASE_SPELLING_H
#define OM_BASE_SPELLING_H

#include "base/keys.h"

/* Letters to insert, drop, change or swap to turn one text into the other, whatever their case. */
int om_spelling_distance(const char *a, const char *b);

/* NULL if there are no names. Where `eligible` is not NULL, it says which of them count. */
const char *om_spelling_nearest(const om_keys *names, const bool *eligible, const char *name);

/* "; did you mean 'x'?" for that name, or "". The caller frees the text. */
char *om_spelling_hint(const om_keys *names, const bool *eligible, const char *name);

#endif
