#include "support/post.h"

#include "support/scratch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct letter {
    struct letter *next;
    unsigned from;
    void *data;
    size_t size;
} letter;

typedef struct box {
    unsigned rank;
    letter *first;
} box;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t delivered = PTHREAD_COND_INITIALIZER;

static lf_status send_letter(void *user, unsigned to, const void *data, size_t size, lf_error *)
{
    box *own = user;
    letter *new = malloc(sizeof *new);
    void *copy = malloc(size);
    if (!new || !copy) abort();
    *new = (letter){nullptr, own->rank, memcpy(copy, data, size), size};
    pthread_mutex_lock(&lock);
    letter **last = &(own - own->rank)[to].first;
    while (*last)
        last = &(*last)->next;
    *last = new;
    pthread_cond_broadcast(&delivered);
    pthread_mutex_unlock(&lock);
    return LF_OK;
}

static lf_status receive_letter(void *user, unsigned *from, void **data, size_t *size, lf_error *)
{
    box *own = user;
    pthread_mutex_lock(&lock);
    while (!own->first)
        pthread_cond_wait(&delivered, &lock);
    letter *got = own->first;
    own->first = got->next;
    pthread_mutex_unlock(&lock);
    *from = got->from;
    *data = got->data;
    *size = got->size;
    free(got);
    return LF_OK;
}

lf_team *post_teams(unsigned size)
{
    lf_team *teams = scratch(size, sizeof *teams);
    box *boxes = scratch(size, sizeof *boxes);
    for (unsigned rank = 0; rank < size; rank++) {
        boxes[rank].rank = rank;
        teams[rank] = (lf_team){rank, size, send_letter, receive_letter, &boxes[rank]};
    }
    return teams;
}
