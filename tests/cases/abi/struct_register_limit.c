// Small structs keep their values when argument registers are just enough or one short.
// test: run
// unit: -DONLY_CALLER
// unit: -DONLY_CALLEE
struct tag { short id; };
struct span { long lo, hi; };
struct point { double x, y; };

long one_spare(struct span a, struct span b, struct tag t);
long fills_last(long a, long b, long c, long d, long e, struct tag t);
long one_short(long a, long b, long c, long d, long e, struct span s, long after);
double one_short_sse(struct point a, struct point b, struct point c, double d,
                     struct point e, double after);

#ifndef ONLY_CALLER
long one_spare(struct span a, struct span b, struct tag t) {
    return (a.lo + b.hi) * 1000 + t.id;
}
long fills_last(long a, long b, long c, long d, long e, struct tag t) {
    return (a + b + c + d + e) * 1000 + t.id;
}
long one_short(long a, long b, long c, long d, long e, struct span s, long after) {
    return (a + b + c + d + e) * 1000 + s.lo * 100 + s.hi * 10 + after;
}
double one_short_sse(struct point a, struct point b, struct point c, double d,
                     struct point e, double after) {
    return (a.x + b.y + c.x + d) * 1000 + e.x * 100 + e.y * 10 + after;
}
#endif

#ifndef ONLY_CALLEE
int main(void) {
    __typeof__(fills_last) *volatile first = fills_last;
    __typeof__(one_short) *volatile second = one_short;
    __typeof__(one_short_sse) *volatile third = one_short_sse;
    __typeof__(one_spare) *volatile fourth = one_spare;
    struct point p = {1, 2};
    if (first(2, 2, 2, 2, 3, (struct tag){417}) != 11417) return 1;
    if (second(1, 1, 1, 1, 2, (struct span){7, 8}, 9) != 6789) return 2;
    if (third(p, p, p, 1, (struct point){3, 6}, 4) != 5364) return 3;
    if (fourth((struct span){1, 2}, (struct span){3, 4}, (struct tag){-25}) != 4975) return 4;
    return 0;
}
#endif
