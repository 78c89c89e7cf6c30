#include "cli/progress.h"

#include "base/system.h"
#include "cli/interrupt.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char full_bar[] = "========================================";
enum { MOST_BAR_WIDTH = sizeof full_bar - 1, NOTE_WIDTH = 20, TEXT_WIDTH = 19 + NOTE_WIDTH };

/* A line that wraps cannot be drawn over, so on a narrow terminal the bar gives way. */
static int bar_width(FILE *stream)
{
    struct winsize window;
    if (ioctl(fileno(stream), TIOCGWINSZ, &window) || !window.ws_col) return MOST_BAR_WIDTH;
    return (int)fmax(0, fmin(window.ws_col - 1 - TEXT_WIDTH, MOST_BAR_WIDTH));
}

progress_bar progress_begin(bool asked)
{
    return (progress_bar){.stream = asked                   ? stdout
                                    : isatty(STDERR_FILENO) ? stderr
                                                            : nullptr,
                          .asked = asked};
}

static void draw(progress_bar *bar, double share, const char *note)
{
    int width = bar_width(bar->stream);
    fprintf(bar->stream, "\rProgress: [%-*.*s] %3d%%  %-*s", width, (int)(share * width), full_bar,
            (int)(100 * share), NOTE_WIDTH, note);
    fflush(bar->stream);
    bar->drawn = true;
}

static void describe_time_left(double seconds, char *note, size_t size)
{
    unsigned long s = (unsigned long)ceil(fmin(seconds, 1e9));
    if (s >= 3600)
        snprintf(note, size, "%lu h %02lu min left", s / 3600, s / 60 % 60);
    else if (s >= 60)
        snprintf(note, size, "%lu min %02lu s left", s / 60, s % 60);
    else
        snprintf(note, size, "%lu s left", s);
}

bool progress_update(void *user, uint64_t photons_done, uint64_t photons)
{
    progress_bar *bar = user;
    if (bar->stream && photons_done < photons) {
        char note[48] = "";
        if (!bar->drawn) {
            bar->first_ms = system_now_ms();
            bar->first_done = photons_done;
        } else if (photons_done > bar->first_done) {
            double ms_each =
                (system_now_ms() - bar->first_ms) / (double)(photons_done - bar->first_done);
            describe_time_left(1e-3 * ms_each * (double)(photons - photons_done), note,
                               sizeof note);
        }
        draw(bar, (double)photons_done / (double)photons, note);
    }
    return !interrupt_pending();
}

void progress_end(progress_bar *bar, bool completed)
{
    if (bar->asked && completed) draw(bar, 1, "");
    if (!bar->drawn) return;
    if (bar->asked)
        fputc('\n', bar->stream);
    else
        fprintf(bar->stream, "\r%*s\r", TEXT_WIDTH + bar_width(bar->stream), "");
    fflush(bar->stream);
}
