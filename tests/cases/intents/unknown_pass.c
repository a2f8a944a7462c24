// Only a known pass that is not required can be disabled.
// test: diagnostics
__attribute__((disable_passes("bogus"))) void unknown(void) {} // error: bogus
__attribute__((disable_passes("asan"))) void required(void) {} // error: asan
