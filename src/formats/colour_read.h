/* Colours as people write them. */
#ifndef FORMATS_COLOUR_READ_H
#define FORMATS_COLOUR_READ_H

#include "formats/canvas.h"
#include "formats/span.h"

/* Takes "#f80", "#ff8000", "ff8000", or a common name with its meaning in CSS. */
bool colour_read(span text, colour *out);

/* From 0xRRGGBB. */
colour colour_of(uint32_t hex);

#endif
