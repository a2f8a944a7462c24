// A member is modified through a pointer to const.
// test: diagnostics
struct account { long history[4]; };
void reset(const struct account *a) {
    a->history[1] = 0; // error: read-only
}
