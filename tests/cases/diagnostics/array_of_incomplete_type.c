// An initialized array has an incomplete element type.
// test: diagnostics
struct opaque;
void build(void) {
    struct opaque pool[2][3] = {{7}}; // error: incomplete element type
}
