// Length-one dimensions, omitted braces and designators fill static and automatic objects alike.
// test: run
struct entry { short key; const char *name; int pair[2]; };
union view { struct { int lo, hi; }; long whole; };

#define GRID {{{{3, "three", {4, 5}}}}, {{{6, "six", {7, 8}}}}}
#define FLAT {1, "one", 2, 3, [2].pair[1] = 9, 10, "ten"}
#define VIEW {.hi = 12, .lo = 11,}

static struct entry static_grid[2][1][1] = GRID, static_flat[] = FLAT;
static union view static_view = VIEW;

static int check(struct entry grid[2][1][1], struct entry *flat, union view v) {
    if (grid[0][0][0].pair[1] != 5 || grid[1][0][0].key != 6) return 1;
    if (grid[1][0][0].name[0] != 's' || grid[1][0][0].pair[0] != 7) return 2;
    if (flat[0].pair[1] != 3 || flat[1].key != 0 || flat[1].name != 0) return 3;
    if (flat[2].pair[0] != 0 || flat[2].pair[1] != 9) return 4;
    if (flat[3].key != 10 || flat[3].name[0] != 't') return 5;
    return v.lo == 11 && v.hi == 12 ? 0 : 6;
}

int main(void) {
    struct entry grid[2][1][1] = GRID, flat[] = FLAT;
    union view view = VIEW;
    if (sizeof flat != 4 * sizeof *flat || sizeof static_flat != sizeof flat) return 7;
    int failed = check(static_grid, static_flat, static_view);
    return failed ? 10 + failed : check(grid, flat, view);
}
