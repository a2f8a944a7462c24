// Designators, ranges, overriding and elided braces give static and automatic objects the same values.
// test: run
// flags: -w
#include "check.h"

struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; unsigned kind : 3, sides : 5; union { char tag; long id; }; };
struct flexible { int count; short items[]; };
int target[4];

#define TEST(storage) do { \
    storage struct shape elided = {"abcd", 1, 2, 3, 4, 5, 6, 7}; \
    CHECK(elided.name[3] == 'd' && elided.corners[1].x == 3 && elided.sides == 6 && elided.tag == 7); \
    storage struct shape resumed = {.corners[0].y = 1, 2, 3, 4, .id = -1, .tag = 9, .corners[1] = {8}}; \
    CHECK(resumed.corners[1].x == 8 && resumed.corners[1].y == 0 && resumed.kind == 4 && resumed.id == 9); \
    storage int grid[][3] = {[0 ... 2][1 ... 2] = 5, [1][1] = 0, [3] = {1}}; \
    CHECK(sizeof grid == 48 && grid[0][0] == 0 && grid[0][2] == 5 && grid[1][1] == 0 && grid[2][1] == 5); \
    storage int *pointers[] = {[0 ... 1] = &target[2], target + 3, 0}; \
    CHECK(pointers[0] == target + 2 && pointers[1] == pointers[0] && pointers[2] == &target[3] && !pointers[3]); \
    storage char text[] = {"hi"}, padded[8] = "hi"; \
    storage __WCHAR_TYPE__ wide[] = L"\u00e9" "x"; \
    CHECK(sizeof text == 3 && padded[7] == 0 && sizeof wide == 12 && wide[0] == 0xe9 && sizeof u"\U0001F600" == 6); \
} while (0)

static struct flexible list = {2, {10, 20}};
static struct point *origin = &(struct point){.y = 3};
static const int base = 20;
static long folded = base * 2 + "abc"[1] + (long)&((struct point *)0)->y;

int main(void) {
    TEST(static);
    TEST(auto);
    CHECK(list.items[1] == 20 && origin->y == 3 && folded == 40 + 'b' + 4);
    int calls = 0;
    int once[] = {[0 ... 9] = ++calls};
    CHECK(calls == 1 && once[0] == 1 && once[9] == 1);
    struct point point = {1, 2};
    point = (struct point){point.y, point.x};
    CHECK(point.x == 2 && point.y == 1);
    return 0;
}
