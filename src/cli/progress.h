/* A progress bar with the time left. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <lightfast/tuning.h>

#include <stdio.h>

typedef struct progress_bar {
    FILE *stream; /* nullptr if no bar is shown. */
    bool asked;   /* The user wants it, so it stays when it is full. */
    bool drawn;
    double first_ms; /* Of the first update: compiling comes before it and says nothing of speed. */
    uint64_t first_done;
} progress_bar;

/* A bar that was asked for goes to stdout, like MCX's. Otherwise a terminal on stderr gets one. */
progress_bar progress_begin(bool asked);

/* Takes the bar as `user`. It cancels the run after an interrupt. */
lf_progress progress_update;

void progress_end(progress_bar *bar, bool completed);

#endif
