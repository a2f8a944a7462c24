// A variable named main.
// test: diagnostics
int main; // warning: [-Wmain]
int local(void) { static int main; return main; }
