// test: diagnostics
// flags: -std=c23
int ∂x; // warning: [-Wmathematical-notation-identifier-extension]
