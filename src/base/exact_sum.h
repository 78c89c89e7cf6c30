/* A sum of doubles that does not depend on their order, since nothing is rounded until the end. */
#ifndef BASE_EXACT_SUM_H
#define BASE_EXACT_SUM_H

/* Integers, one for each range of 32 exponents. They hold 2^42 terms from 2^-320 to 2^64 in size,
 * which covers any product of two weights. Terms outside that range are left out. */
typedef struct exact_sum {
    __int128 bins[12];
} exact_sum;

void exact_sum_add(exact_sum *sum, double term);
double exact_sum_value(const exact_sum *sum);

#endif
