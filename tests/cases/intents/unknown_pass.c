// Only a known pass that is not required can be disabled.
// test: diagnostics
__attribute__((disable_passes("bogus"))) void unknown(void) {} // error: bogus
__attribute__((disable_passes("asan"))) void required(void) {} // error: asan
__attribute__((disable_passes("always-inline"))) void also_required(void) {} // error: dce, dse,
__attribute__((disable_passes("globaldce"))) void of_the_module(void) {} // error: globaldce
