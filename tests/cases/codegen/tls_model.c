// `-ftls-model=` holds for the variables that choose none themselves.
// test: output
// flags: -O2 -fPIC -ftls-model=initial-exec -S -o -
extern __thread int usual, chosen __attribute__((tls_model("global-dynamic")));

// CHECK-DAG: usual@GOTTPOFF
// CHECK-DAG: chosen@TLSGD
int sum(void) { return usual + chosen; }
