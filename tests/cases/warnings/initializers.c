// Braces that are missing or spare, and parts that are left out or set twice.
// test: diagnostics
// flags: -Wmissing-braces -Wextra
struct pair { int first, second; };
struct nested { struct pair pair; int last; };
struct wrapper { int values[2]; };
struct bits { int low : 2, : 2, high : 2; int rest[]; };
union either { int whole; char part; };

struct nested elided = {1, 2, 3}; // warning: [-Wmissing-braces]
struct nested zeros = {0};
struct wrapper only_member = {1, 2};
int rows[2][2] = {1, 2, 3, 4}; // warning: [-Wmissing-braces] // warning: [-Wmissing-braces]
struct pair short_list = {
    1,
}; // warning: [-Wmissing-field-initializers]
struct pair designated = {.first = 1};
struct pair empty = {};
struct pair table[] = {{1, 2},
                       {3}, // warning: [-Wmissing-field-initializers]
                       {0}};
struct bits flexible = {1, 1};

struct pair twice = {.first = 1, .first = 2}; // warning: [-Winitializer-overrides]
struct pair backwards = {.second = 1, .first = 2};
struct pair runs_on = {.second = 1, .first = 2, 3}; // warning: [-Winitializer-overrides]
struct nested whole = {.pair.first = 1, .pair = {2, 3}}; // warning: [-Winitializer-overrides]
struct nested fills_in = {.pair = {.first = 1}, .last = 2, .pair.second = 3};
struct bits neighbours = {.high = 1, .low = 1};
union either switched = {.whole = 1, .part = 2}; // warning: [-Winitializer-overrides]
int ranges[8] = {[0 ... 7] = 1,
                 [2] = 2, // warning: [-Winitializer-overrides]
                 [5] = 3}; // warning: [-Winitializer-overrides]
int range_last[8] = {[2] = 2, [0 ... 7] = 1}; // warning: [-Winitializer-overrides]
int sparse[8] = {[5] = 1, [2] = 2, [3] = 3};

int scalar = {1};
int doubled = {{1}}; // warning: [-Wmany-braces-around-scalar-init]
struct pair braced = {{1}, 2}; // warning: [-Wbraced-scalar-init]
int excess[1] = {1, 2}; // warning: [-Wexcess-initializers]
char text[2] = "abc"; // warning: [-Wexcess-initializers]

const char *lost_comma[] = {"one", "two"
                            "three", "four"}; // warning: [-Wstring-concatenation]
const char *parenthesized[] = {"one", ("two" "three"), "four"};
const char *all_joined[] = {"a" "b", "c" "d", "e" "f"};
