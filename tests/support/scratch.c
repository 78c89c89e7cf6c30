#include "support/scratch.h"

#include "support/unit.h"

typedef struct holding {
    void *object;
    void (*release)(void *);
    struct holding *next;
} holding;

static holding *holdings;

void scratch_adopt(void *object, void (*release)(void *))
{
    holding *added = malloc(sizeof *added);
    CHECK(added, "out of memory");
    *added = (holding){object, release, holdings};
    holdings = added;
}

void *scratch(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    CHECK(memory, "out of memory");
    scratch_adopt(memory, free);
    return memory;
}

int scratch_clear(void **)
{
    while (holdings) {
        holding *first = holdings;
        holdings = first->next;
        first->release(first->object);
        free(first);
    }
    return 0;
}
