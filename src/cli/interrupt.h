/* Ctrl-C, SIGTERM and SIGHUP. They end the program at once, except while they are held. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stddef.h>

void interrupt_install(void);

/* From here a first signal is only noted. A second one still ends the program. */
void interrupt_hold(void);
bool interrupt_pending(void);

/* Sets a noted signal aside, so that files can still be written, and gives it or 0. Raise it later.
 */
int interrupt_defer(void);

/* From here a signal, even one noted earlier, removes the files in `litter` and ends the program.
 * Entries may be nullptr, and must last until the next interrupt_hold. */
void interrupt_release(const char *const *litter, size_t count);

#endif
