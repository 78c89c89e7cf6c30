/* The parts of the language that are written out only if a kernel's text uses them: vector types,
 * and functions that take any mix of numbers. */
#ifndef PLACE_TEXT_LIBRARY_H
#define PLACE_TEXT_LIBRARY_H

#include "place/text/writer.h"

void write_library(const writer *w);

#endif
