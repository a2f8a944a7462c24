// The vectorizer says what it did, or why not. Flags and levels turn it on and off.
// test: output
// flags: -g -c -o /dev/null -Rpass=vectorize -Rpass-missed=vectorize
// check: ON,NARROW -O2
// check: ON,WIDE -O2 -mavx2
// check: ON,NARROW -O1 -fvectorize
// check: ON,NARROW -O2 -fsanitize=address
// check: OFF -O2 -fno-vectorize -Rpass=rotate
// check: OFF -O1 -Rpass=rotate
// check: OFF -Os -Rpass=rotate
// check: ON,NARROW -O2 -fassociative-math
// check: FAST -O2 -ffast-math
// check: FUZZING -O2 -foptimize-for-fuzzing
// OFF-NOT: vectorized
// OFF: rotated a loop
// OFF-NOT: vectorized
void called(int);

// NARROW-DAG: remarks.c:[[@LINE+3]]:{{.*}} vectorized loop (vectorization width: 4,
// WIDE-DAG: remarks.c:[[@LINE+2]]:{{.*}} vectorized loop (vectorization width: 8,
// FUZZING-DAG: remarks.c:[[@LINE+1]]:{{.*}} vectorized loop
void add(int *a, const int *b, int n) { for (int i = 0; i < n; i++) a[i] += b[i]; }

// ON-DAG: remarks.c:[[@LINE+2]]:{{.*}} vectorized loop
// FUZZING-DAG: remarks.c:[[@LINE+1]]:{{.*}} not vectorized: the function is to keep its branches
int count(const int *a, int n) { int k = 0; for (int i = 0; i < n; i++) if (a[i] > 7) k++; return k; }

// ON-DAG: remarks.c:[[@LINE+2]]:{{.*}} not vectorized: {{.*}}-ffast-math
// FAST-DAG: remarks.c:[[@LINE+1]]:{{.*}} vectorized loop
float sum(const float *a, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }

// ON-DAG: remarks.c:[[@LINE+1]]:{{.*}} not vectorized: it {{makes a call|has a sanitizer's check}}
void calls(const int *a, int n) { for (int i = 0; i < n; i++) called(a[i]); }

// ON-DAG: remarks.c:[[@LINE+1]]:{{.*}} not vectorized: {{.*}} what an earlier one stores
void chain(int *a, int n) { for (int i = 2; i < n; i++) a[i] = a[i - 1] * 3; }
