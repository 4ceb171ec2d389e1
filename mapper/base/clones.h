/* Compiles a hot loop for several instruction sets, of which the loader picks one. Clang makes the
 * picker global, so the function's name must be unique even if it is static. */
#ifndef OM_BASE_CLONES_H
#define OM_BASE_CLONES_H

#include <stdlib.h> /* for __GLIBC__ */

/* The loader picks before ThreadSanitizer has started, which crashes it. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define OM_CLONED_FOR(...) __attribute__((target_clones(__VA_ARGS__, "default")))
#else
#define OM_CLONED_FOR(...)
#endif

#endif
