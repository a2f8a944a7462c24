int total(const int *prices, int count) {
    int sum = 0;
    for (int i = 0; i <= count; i++) sum += prices[i]; // One too many.
    return sum;
}
