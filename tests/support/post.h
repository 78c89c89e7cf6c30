/* A team whose ranks are threads, and whose messages go through queues. */
#ifndef TESTS_SUPPORT_POST_H
#define TESTS_SUPPORT_POST_H

#include <lightfast/scale.h>

/* One entry for each rank. They last until the test ends. */
lf_team *post_teams(unsigned size);

#endif
