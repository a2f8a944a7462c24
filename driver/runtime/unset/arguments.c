// The shadows of arguments and results, in MSan's layout.

enum { channel_size = 800, register_area_size = 176 };

THREAD_LOCAL word __sancc_unset_param_tls[channel_size / 8], __sancc_unset_retval_tls[channel_size / 8];
THREAD_LOCAL word __sancc_unset_va_arg_tls[channel_size / 8], __sancc_unset_va_arg_overflow_size_tls;
// The function that the arguments' shadows are for. Any other has been called by code that sends none. It is 1 once they are received.
THREAD_LOCAL word __sancc_unset_addressee_tls;

// A function that may be a signal handler returns. The shadows that it may have written over are taken for set.
ENTRY __sancc_unset_handled(void) {
    enum { largest_result = 64 };
    fill((word)__sancc_unset_retval_tls, largest_result, 0);
    if (!__sancc_unset_addressee_tls) return;
    __sancc_unset_addressee_tls = __sancc_unset_va_arg_overflow_size_tls = 0;
    fill((word)__sancc_unset_param_tls, channel_size, 0), fill((word)__sancc_unset_va_arg_tls, channel_size, 0);
}

// A variadic function has one in its frame.
struct list_record {
    word is_sent, stack_size, registers, stack;
    word shadows[channel_size / 8];
};

ENTRY __sancc_unset_receive_list(struct list_record *record, word function) {
    record->registers = record->stack = 0;
    record->is_sent = __sancc_unset_addressee_tls == function;
    if (!record->is_sent) return;
    record->stack_size = least(__sancc_unset_va_arg_overflow_size_tls, channel_size - register_area_size);
    for (word index = 0; index < channel_size / 8; index++) record->shadows[index] = __sancc_unset_va_arg_tls[index];
}

static void receive_area(word area, const word *shadows, word size) {
    for (word offset = 0; offset < size; offset += 8) *shadow_word(area + offset) = shadows[offset / 8];
    settle(area, size, origin_of_value(key_passed, 0));
}

// Under Microsoft's convention a list is one pointer, to all the arguments in a row.
ENTRY __sancc_unset_start_list(struct list_record *record, word *list, int is_in_a_row) {
    define((word)list, is_in_a_row ? 8 : 24);
    if (!record->is_sent) return;
    if (!is_in_a_row) receive_area(record->registers = list[2], record->shadows, register_area_size);
    receive_area(record->stack = list[!is_in_a_row], record->shadows + register_area_size / 8, record->stack_size);
}

ENTRY __sancc_unset_end_list(struct list_record *record) {
    if (record->registers) define(record->registers, register_area_size);
    if (record->stack) define(record->stack, record->stack_size);
}
