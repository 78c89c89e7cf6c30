/* Declares and hides locals in as many ways as a body may that is cut at its loops. */
/* clang-format off */
#define word unsigned
#define ROWS 2

typedef unsigned int uint;
struct pair { short low; word high[ROWS]; };

static uint min(uint a, uint b) { return a < b ? a + 1 : b; }

KERNEL(out, TABLE(uint, t), TABLE(uint2, u), INOUT(uint, out), TALLY(uint, seen), VALUE(uint, v))
{
    uint j = AT(out, ITEM), unset, *brief = &unset;
    *brief = j >> 7;
    static const unsigned long long primes[3] = {3, 5, 7};
    register word sum = v;
    struct pair pairs[2] = {{1, {2, 3}}, {-4, {j, 6}}};
    bool odd = j & 1;
    uint const v = 1000;
    if (j % 11 == 0) return;
#pragma unroll 2
    EACH (j, t) sum = sum * 3 + AT(t, j) + j; // Not the j above.
    signed char small = (signed char)sum;
#pragma unroll
    for (int i = 0; i < ROWS; i++) sum += pairs[1].high[i];
    EACH (k, u)
        if (AT(u, k).x % 3 == j % 3) continue;
        else if (sum % 29 == 0) break;
        else { uint j = AT(u, k).y; pairs[odd].high[k % ROWS] += j; sum += j & k; }
    EACH (k, t) {
        EACH (m, u) { if (m > k % 4) break; unset += AT(u, m).x ^ AT(t, k); }
        if (unset % 101 == 0) return;
        ADD(seen, unset % LEN(seen), 1);
    }
    SET(out, ITEM, j + sum + v + small + unset + min(pairs[0].high[1], pairs[1].high[0]) +
                   (uint)primes[j % 3] + pairs[1].low);
}
