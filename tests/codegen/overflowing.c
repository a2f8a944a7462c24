// Its arguments are in registers that a call may change when UBSan reports.
__attribute__((noinline)) double mix(int large, int small, double scale) {
    int sum = large + small;
    return sum * scale + small;
}

int main(int count, char **words) { return mix(0x7ffffffe + count, 6 + count, 0.5 + count) > 0; }
