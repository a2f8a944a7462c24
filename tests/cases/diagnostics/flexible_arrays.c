// Only a static object's own flexible array member has room for elements, however the initializer comes to it.
// test: diagnostics
struct table { int count; struct { int key, value; } rows[]; };
struct outer { int tag; struct table inner; };

struct outer nested = {.inner.rows[0].key = 1}; // error: flexible array member is not allowed
struct table many[2] = {[0].rows[1].value = 1}; // error: flexible array member is not allowed

int automatic(void) {
    struct table listed = {1, {{2, 3}}}; // error: flexible array member is not allowed
    struct table designated = {.rows[4].key = 1}; // error: flexible array member is not allowed
    return listed.count + designated.count;
}
