// The report of `-fsanitize=object-bounds`.

word __asan_region_is_poisoned(word address, word size) __attribute__((weak));
void __asan_describe_address(word address) __attribute__((weak));

// The compiler's `Mode`.
enum { mode_writes = 1, mode_recovers = 2, mode_has_redzones = 4, mode_range = 8, mode_clears = 32 };

// A member's description ends in this.
struct __attribute__((packed)) followers {
    // The bytes from the member's start to the end of its record.
    word rest;
    // A bit for each of the first 64 bytes after the member: whether another member starts or ends there.
    word borders;
};

static const char *after(const char *text) {
    while (*text++) {}
    return text;
}

static _Bool is_run_of_members(word size, word room, const struct followers *followers) {
    return size <= followers->rest && (size == followers->rest || size - room >= 64 || followers->borders >> (size - room) & 1);
}

// A description is the kind of report, a zero, and what the object is. Without one, the bounds are not known.
void __sancc_bounds_report(word address, word size, long offset, word room, const char *description, int mode) {
    if (!description || !size) return;
    const char *object = after(description);
    if (mode & mode_clears && *description == 'i' && !offset && is_run_of_members(size, room, (const void *)after(object))) return;
    _Bool has_asan = __asan_region_is_poisoned, is_block = *description == 'h';
    if (has_asan && mode & mode_has_redzones) {
        if (address + size < address || __asan_region_is_poisoned(address, mode & mode_range ? size : 1)) return;
        // The block has moved, and the program has moved its pointer by the same distance.
        if (is_block && room && __asan_region_is_poisoned(address - offset, 1)) return;
    }
    if (!is_first_at(CALLER)) return;
    const char *tool = has_asan ? "AddressSanitizer" : "UndefinedBehaviorSanitizer";
    start_report("ERROR: "), add(tool), add(": "), add(description), add(" on address "), add_address(address);
    add(" at pc "), add_address(CALLER), end_line();
    add(mode & mode_writes ? "WRITE" : "READ"), add(" of size "), add_number(size, 10), add(" at "), add_address(address), end_line();
    print_stack_from(CALLER);
    add("The access is at offset "), add_signed(offset), add(" of "), add(object), add(", which has "), add_number(room, 10);
    add(room == 1 ? " byte" : " bytes"), end_line();
    if (has_asan && is_block) __asan_describe_address(address - offset);
    end_report(tool, description, CALLER, mode & mode_recovers);
}
