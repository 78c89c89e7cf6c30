#include "formats/utf8.h"

#include <iconv.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

void utf8_mask_errors(char *text)
{
    while (*text > 0 && *text < 0x7f) /* Plain ASCII need not wait for iconv to load. */
        text++;
    if (!*text) return;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1) return;
    for (size_t left = strlen(text); left;) {
        wchar_t character;
        char *out = (char *)&character;
        size_t room = sizeof character;
        iconv(decoder, &text, &left, &out, &room);
        if (room) *text = '?';
    }
    iconv_close(decoder);
}
