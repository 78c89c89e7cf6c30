/* These take any mix of numbers and evaluate each once. OpenCL's own refuse a mix, and its abs is
 * unsigned. */
#undef min
#undef max
#undef abs
#define EITHER(a, sign, b, unique)                                      \
    __extension__({                                                     \
        __typeof__((a) + (b)) left##unique = (a), right##unique = (b);  \
        left##unique sign right##unique ? left##unique : right##unique; \
    })
#define EITHER_AT(a, sign, b, unique) EITHER(a, sign, b, unique)
#define min(a, b) EITHER_AT(a, <, b, __COUNTER__)
#define max(a, b) EITHER_AT(a, >, b, __COUNTER__)
#define abs(a)                                           \
    __extension__({                                      \
        __typeof__((a) + 0) signed_value = (a);          \
        signed_value < 0 ? -signed_value : signed_value; \
    })

/* The type in which a function such as pow works on `x`. */
#define REAL_TYPE(x) __typeof__(_Generic((x) + 0, float: 0.0f, default: 0.0))
