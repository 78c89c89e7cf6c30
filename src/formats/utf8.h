/* Text from users, for formats that must be valid UTF-8. */
#ifndef FORMATS_UTF8_H
#define FORMATS_UTF8_H

/* Replaces each byte that is no part of a character by '?'. */
void utf8_mask_errors(char *text);

#endif
