// A literal in the head of a loop, or after a label, is evaluated again while it lives.
// test: run
// flags: -fsanitize=thorough -fno-sanitize-recover=all
struct step { int count; };

int main(void) {
    struct step *step = &(struct step){0};
    int total = 0;
    for (; step->count < 3; step = &(struct step){step->count + 1}) {
        if (step->count == 1) continue;
        total += step->count;
    }
    {
        struct step *latest = &(struct step){0};
    again:
        latest = &(struct step){latest->count + 1};
        if (latest->count < 4) goto again;
        total += latest->count;
    }
    return total != 6;
}
