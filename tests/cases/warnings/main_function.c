// Odd declarations of main.
// test: diagnostics
static // warning: [-Wmain]
void main(int count, ...); // warning: [-Wmain-return-type] // warning: [-Wmain] // warning: [-Wmain]
