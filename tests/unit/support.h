/* What the unit tests share. */
#ifndef OM_TESTS_SUPPORT_H
#define OM_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "profile/input.h"

/* cmocka's own comparison is in single precision. */
#define assert_near(a, b, tolerance) assert_near_at(a, b, tolerance, __FILE__, __LINE__)
void assert_near_at(double a, double b, double tolerance, const char *file, int line);

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);

/* A temporary file that holds `text`. Release it with remove_file. */
char *write_file(const char *text);
void remove_file(char *path);

/* Reads the four tables from their texts, which must be valid. */
om_input *read_tables(const char *machines, const char *profiles, const char *nodes,
                      const char *jobs);

#endif
