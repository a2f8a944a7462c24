extern int factor;
int scale(int number);
