/* Writes the counters of source-based coverage where compiler-rt would have at exit, without its stdio and malloc. */

OPTIONAL void __llvm_profile_initialize_file(void), __llvm_profile_disable_continuous_mode(void);
OPTIONAL void __llvm_profile_reset_counters(void);
OPTIONAL int __llvm_profile_register_write_file_atexit(void);
OPTIONAL void __msan_scoped_disable_interceptor_checks(void), __msan_scoped_enable_interceptor_checks(void);
OPTIONAL char *__llvm_profile_get_filename(void);
OPTIONAL u64 __llvm_profile_get_size_for_buffer(void), __llvm_profile_get_version(void);
OPTIONAL int __llvm_profile_write_buffer(char *), __llvm_profile_check_compatibility(const char *, u64);
OPTIONAL int __llvm_profile_merge_from_buffer(const char *, u64);
OPTIONAL u32 lprofProfileDumped(void);
OPTIONAL void lprofSetProfileDumped(u32);
int atexit(void (*)(void));
void free(void *);

/* A program that defines `__llvm_profile_runtime` writes its counts itself. */
#ifdef IS_MANUAL
SHARED char __sancc_regions_are_manual;
#else
OPTIONAL extern char __sancc_regions_are_manual;
#endif

SHARED char __sancc_regions_path[LONGEST_PATH];
SHARED u64 __sancc_mask_at_exit;

/* A file may hold many profiles, but one that is named with `%m` only one. So it adds to a file's only profile if that
 * is this module's, and else appends. */
SHARED void __sancc_write_regions(void) {
    /* Objects from clang's -fprofile-generate also profile values, which a buffer has no room for. */
    u64 counts_ir = __llvm_profile_get_version() >> 56 & 1;
    if (counts_ir || lprofProfileDumped() || !*__sancc_regions_path)
        return;
    long size = __llvm_profile_get_size_for_buffer(), file = __sancc_open_counts(__sancc_regions_path);
    long end = SYSTEM(SYS_SEEK, file, 0, 2);
    char *contents = __sancc_map(size);
    if (contents && end == size && __sancc_transfer(SYS_READ_AT, file, contents, size, 0)
        && __llvm_profile_check_compatibility(contents, size) == 0 && __llvm_profile_merge_from_buffer(contents, size) == 0)
        end = 0;
    if (!contents || __llvm_profile_write_buffer(contents) != 0 || !__sancc_transfer(SYS_WRITE_AT, file, contents, size, end))
        __sancc_report_lost_counts(__sancc_regions_path);
    __llvm_profile_reset_counters();
    SYSTEM(SYS_CLOSE, file);
    if (contents)
        SYSTEM(SYS_UNMAP, contents, size);
}

/* compiler-rt hands the C library its locals, whose shadow is whatever the program's frames left there. */
SHARED void __sancc_before_profile_call(void) {
    if (__msan_scoped_disable_interceptor_checks)
        __msan_scoped_disable_interceptor_checks();
}

/* The call may have named another file. */
SHARED void __sancc_after_profile_call(void) {
    char *path = __llvm_profile_get_filename();
    __sancc_append(__sancc_regions_path, 0, path);
    if (*path)
        free(path);
    if (__msan_scoped_enable_interceptor_checks)
        __msan_scoped_enable_interceptor_checks();
}

/* It runs before compiler-rt's own function, which needs a descriptor, and must not meet a signal's writing. */
SHARED void __sancc_before_last_write(void) {
    __sancc_before_profile_call();
    if (!__sancc_has_descriptor()) {
        __sancc_write_module(&(struct module){.write_regions = __sancc_write_regions, .clear_regions = __llvm_profile_reset_counters});
        lprofSetProfileDumped(1);
    }
    u64 terminations = TERMINATIONS;
    SYSTEM(SYS_MASK, BLOCK, &terminations, &__sancc_mask_at_exit, 8);
}

/* It runs after compiler-rt's own function, which has written the counts and not cleared them. */
SHARED void __sancc_stop_regions(void) {
    __sancc_module.write_regions = 0;
    SYSTEM(SYS_MASK, SET_MASK, &__sancc_mask_at_exit, 0, 8);
    __sancc_after_profile_call();
}

SHARED __attribute__((constructor(99))) void __sancc_start_regions(void) {
    __sancc_module.clear_regions = __llvm_profile_reset_counters;
    if (__sancc_module.write_regions || &__sancc_regions_are_manual || !__llvm_profile_initialize_file)
        return;
    __sancc_before_profile_call();
    __llvm_profile_initialize_file();
    /* Under `%c` compiler-rt would write nothing, as no counter is mapped onto the file. */
    __llvm_profile_disable_continuous_mode();
    __sancc_after_profile_call();
    atexit(__sancc_stop_regions);
    __llvm_profile_register_write_file_atexit();
    atexit(__sancc_before_last_write);
    __sancc_module.write_regions = __sancc_write_regions;
}
