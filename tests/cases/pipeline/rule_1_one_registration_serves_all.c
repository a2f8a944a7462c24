// Every pipeline has the sanitizer's passes, at the same points.
// test: output
// flags: -print-pipeline-passes -fsanitize=address,local-bounds
// check: CHECK,O0 -O0
// check: CHECK,O0 -O0 -flto=thin
// check: CHECK,WHOLE -O2
// check: CHECK,WHOLE -O2 -flto
// check: CHECK,THIN -O2 -flto=thin
// CHECK: {{^}}mark-accesses,
// O0-SAME: cgscc(always-inline),drop-copies,globaldce,function(local-bounds),asan{{$}}
// WHOLE-SAME: cgscc({{.*}}redundant-checks{{.*}}local-bounds{{.*}}if-convert{{.*}},asan{{$}}
// THIN-SAME: cgscc({{.*}}redundant-checks{{.*}}local-bounds{{.*}}function-effects),drop-copies,globaldce,asan{{$}}
