// The functions of <sanitizer/msan_interface.h> that programs use to annotate their memory.

void __sanitizer_set_death_callback(void callback(void));

static origin origin_of_place(word pc) { return intern(record_declared, &pc, 1); }

void __msan_unpoison(word address, word size) { define(address, size); }

void __msan_unpoison_string(const char *text) {
    do *shadow_of((word)text) = 0;
    while (*text++);
}

// A pool hands the memory out, so its contents are no one's.
void __msan_allocated_memory(word address, word size) { make_unset(address, size, origin_of_place(CALLER)); }

// The program may unpoison the memory later, and count on its contents.
void __msan_poison(word address, word size) {
    if (size) fill((word)shadow_of(address), size, -1), set_origins(address, size, origin_of_place(CALLER) | KEEPS_CONTENTS);
}

void __msan_copy_shadow(word to, word from, word size) {
    if (first_unset(from, size) < size) define_overwritten(from, size);
    for (word offset = 0; offset < size; offset++) {
        word at = to - from < size ? size - 1 - offset : offset;
        if ((*shadow_of(to + at) = *shadow_of(from + at))) *origin_of(to + at) = *origin_of(from + at) | KEEPS_CONTENTS;
    }
}

long __msan_test_shadow(word address, word size) {
    word first = find_unset(address, size);
    return first < size ? (long)first : -1;
}

void __msan_check_mem_is_initialized(word address, word size) {
    word first = find_unset(address, size);
    if (first < size) report_use(CALLER, *origin_of(address + first), 0);
}

void __msan_print_shadow(word address, word size) {
    start_report("Shadow of "), add_address(address), add(":");
    for (word offset = 0; offset < size; offset++) {
        if (offset % 16 == 0) end_line();
        add(*shadow_of(address + offset) < 16 ? " 0" : " "), add_number(*shadow_of(address + offset), 16);
    }
    end_line();
    __atomic_clear(&is_reporting, __ATOMIC_RELEASE);
}

int __msan_get_track_origins(void) { return 1; }
void __msan_set_death_callback(void callback(void)) { __sanitizer_set_death_callback(callback); }
