// The report of `-fsanitize=object-bounds`.

word __asan_region_is_poisoned(word address, word size) __attribute__((weak));
void __asan_describe_address(word address) __attribute__((weak));

// The compiler's `Mode`.
enum { mode_writes = 1, mode_recovers = 2, mode_has_redzones = 4, mode_range = 8 };

// A description is the kind of report, a zero, and what the object is. Without one, the bounds are not known.
void __sancc_bounds_report(word address, word size, long offset, word room, const char *description, int mode) {
    if (!description || !size) return;
    _Bool has_asan = __asan_region_is_poisoned, is_block = *description == 'h';
    if (has_asan && mode & mode_has_redzones) {
        if (address + size < address || __asan_region_is_poisoned(address, mode & mode_range ? size : 1)) return;
        // The block has moved, and the program has moved its pointer by the same distance.
        if (is_block && room && __asan_region_is_poisoned(address - offset, 1)) return;
    }
    if (!is_first_at(CALLER)) return;
    const char *tool = has_asan ? "AddressSanitizer" : "UndefinedBehaviorSanitizer", *object = description;
    while (*object++) {}
    start_report("ERROR: "), add(tool), add(": "), add(description), add(" on address "), add_address(address);
    add(" at pc "), add_address(CALLER), end_line();
    add(mode & mode_writes ? "WRITE" : "READ"), add(" of size "), add_number(size, 10), add(" at "), add_address(address), end_line();
    print_stack_from(CALLER);
    add("The access is at offset "), add_signed(offset), add(" of "), add(object), add(", which has "), add_number(room, 10);
    add(room == 1 ? " byte" : " bytes"), end_line();
    if (has_asan && is_block) __asan_describe_address(address - offset);
    end_report(tool, description, CALLER, mode & mode_recovers);
}
