/* Telling a misspelt name from a foreign one. */
#include "base/option.h"

#include <ctype.h>
#include <string.h>

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* A slip is a letter added, dropped or changed, or two that swap places. */
/* NOLINTNEXTLINE(misc-no-recursion): each call uses up one of at most two slips. */
static bool within_slips(const char *a, const char *b, int slips)
{
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b) return strlen(a) + strlen(b) <= (size_t)slips;
    if (slips-- == 0) return false;
    bool swapped = same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return within_slips(a + 1, b, slips) || within_slips(a, b + 1, slips) ||
           within_slips(a + 1, b + 1, slips) || (swapped && within_slips(a + 2, b + 2, slips));
}

bool option_resembles(const char *word, const char *name)
{
    /* Short names lie close together by chance: "Version" is two slips from "Session". */
    size_t length = strlen(name);
    return within_slips(word, name, (length >= 3) + (length >= 8));
}
