/* Boils a compiler's log down to its errors. */
#include "device/device.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum { ENOUGH = 600 }; /* Later errors mostly follow from the first. */

static int line_length(const char *line)
{
    return (int)strcspn(line, "\n");
}

static const char *next_line(const char *line)
{
    line += line_length(line);
    return line + (*line == '\n');
}

static const char *find_in_line(const char *line, const char *words)
{
    return memmem(line, (size_t)line_length(line), words, strlen(words));
}

/* gcc puts an error inside the macro that holds it, and then lists the macros' uses, outermost
 * last. Gives that last line, or nullptr. */
static const char *find_outermost_use(const char *line)
{
    const char *use = nullptr;
    for (line = next_line(line); *line; line = next_line(line)) {
        if (find_in_line(line, "error:") || find_in_line(line, "warning:")) break;
        if (find_in_line(line, ": note: in expansion of"))
            use = line;
        else if (find_in_line(line, ": note:") && !find_in_line(line, "in definition of"))
            break;
    }
    return use;
}

/* clang names the inside of the macro as well, between < and >. */
static int put_error(char *to, size_t room, const char *line)
{
    const char *use = find_outermost_use(line), *rest = find_in_line(line, ": error:");
    const char *place = line, *place_end = find_in_line(line, " <Spelling=");
    if (use && rest && strncmp(use, line, strcspn(line, ":") + 1) != 0) {
        place = use;
        place_end = find_in_line(use, ": note:");
    } else if (place_end && (rest = find_in_line(place_end, ">: "))) {
        rest++;
    } else {
        rest = place_end = line;
    }
    return snprintf(to, room, "\n%.*s%.*s", (int)(place_end - place), place, line_length(rest),
                    rest);
}

lf_status compiler_refuses(const char *compiler, const char *log, lf_error *err)
{
    char errors[sizeof err->message] = "";
    size_t used = 0;
    for (const char *line = log; *line && used < ENOUGH; line = next_line(line))
        if (find_in_line(line, "error:") || find_in_line(line, "undefined reference"))
            used += put_error(errors + used, sizeof errors - used, line);
    return FAIL(err, LF_ERR_INPUT, "%s cannot compile the kernel:%s%s", compiler, used ? "" : " ",
                used ? errors : log);
}
