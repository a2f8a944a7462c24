// The options that show and steer the pipeline.
// test: output
// flags: -S -emit-llvm -O2
// check: TEXT -passes=sroa,licm,inline<7>,cgscc(gvn) -print-pipeline-passes
// TEXT: function(sroa),function(loop(licm)),cgscc(inline<7>),cgscc(function(gvn))
// check: POINT -passes-ep-vectorizer-start=dce,dse -print-pipeline-passes
// POINT: loop(loop-unswitch),dce,dse,loop(loop-idiom
// check: TRACE -passes=sroa,globaldce -fdebug-pass-manager
// TRACE: Running pass: sroa on twice
// TRACE: Running pass: globaldce on [module]
// check: AFTER -passes=sroa,instcombine -print-after=sroa
// AFTER: IR Dump After sroa on twice
// AFTER: mul nsw i32 %0, 2
// AFTER-NOT: After instcombine
// check: CHANGED -passes=sroa,dse -print-changed
// CHANGED: IR Dump After sroa
// CHANGED-NOT: After dse
// check: BISECT -passes=sroa -opt-bisect-limit=1
// BISECT: alloca
// BISECT: BISECT: running pass (1) sroa
// BISECT: BISECT: NOT running pass (2) sroa
// check: REMARK -g -Rpass=inl.ne -Rpass-missed=inline
// REMARK-DAG: steering.c:[[@LINE+9]]:{{[0-9]+}}: remark: 'twice' inlined into 'use' [-Rpass=inline]
// REMARK-DAG: remark: 'apart' not inlined into 'use': its attributes forbid it [-Rpass-missed=inline]
// check: GRAPH -passes=dot-cfg
// GRAPH: digraph "use" {
// GRAPH: block0 -> block{{[0-9]+}} [label=true];

int twice(int x) { return x * 2; }
__attribute__((noinline)) int apart(int x) { return x; }

int use(int x) { return x ? twice(x) : apart(x); }
