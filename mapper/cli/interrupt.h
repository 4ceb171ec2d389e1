/* Letting a command end its work in good order. */
#ifndef OM_CLI_INTERRUPT_H
#define OM_CLI_INTERRUPT_H

#include <signal.h>
#include <stdbool.h>

/* From now on the first such signal is only noted. A second ends the process. */
void om_interrupt_catch(int signal);

/* Whether one was noted. It ignores `context`, which is there so that it can be a callback. */
bool om_interrupt_came(void *context);

#endif
