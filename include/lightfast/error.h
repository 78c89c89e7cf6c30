/* How every Lightfast call reports failure. The library never prints and never exits. */
#ifndef LIGHTFAST_ERROR_H
#define LIGHTFAST_ERROR_H

#define LF_API __attribute__((visibility("default")))

typedef enum lf_status {
    LF_OK = 0,
    LF_ERR_INPUT,       /* The input is malformed, impossible or past a stated limit. */
    LF_ERR_UNSUPPORTED, /* The input asks for a feature that Lightfast does not have. */
    LF_ERR_IO,
    LF_ERR_MEMORY,
    LF_ERR_DEVICE,
    LF_ERR_CHECK,     /* The run's own checks failed, so its result was discarded. */
    LF_ERR_CANCELLED, /* The progress callback asked to stop. */
} lf_status;

/* Filled in by a call that fails. Every call also accepts NULL in its place. */
typedef struct lf_error {
    char message[2048]; /* "where: cause". A bad field of a struct leads: "media[2].g: ...". */
} lf_error;

#endif
