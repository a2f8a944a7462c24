// As in gcc, -Wold-style-definition names each definition without a prototype.
// test: diagnostics
// flags: -Wold-style-definition -Wno-deprecated-non-prototype
int names(value) int value; { return value; } // warning: [-Wold-style-definition]
int empty() { return 0; } // warning: [-Wold-style-definition]
int declared();
int modern(void) { return 0; }
