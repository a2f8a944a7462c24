; A struct's members are those of the value that is named, whatever was built just before.
; test: run
target triple = "x86_64-pc-linux-gnu"

define { i64, i64 } @source() noinline {
  ret { i64, i64 } { i64 7, i64 8 }
}

define { i64, i64 } @passed_on(i64 %a) noinline {
entry:
  %got = call { i64, i64 } @source()
  %half = insertvalue { i64, i64 } poison, i64 %a, 0
  %unused = insertvalue { i64, i64 } %half, i64 %a, 1
  br label %exit
exit:
  ret { i64, i64 } %got
}

define { i64, i64 } @second_replaced(i64 %a) noinline {
  %got = call { i64, i64 } @passed_on(i64 1)
  %new = insertvalue { i64, i64 } %got, i64 %a, 1
  ret { i64, i64 } %new
}

declare { i64, i1 } @llvm.uadd.with.overflow.i64(i64, i64)

define i32 @main() {
  %cell = alloca i64, align 8
  %pair = call { i64, i64 } @second_replaced(i64 30)
  %first = extractvalue { i64, i64 } %pair, 0
  %second = extractvalue { i64, i64 } %pair, 1
  %added = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %first, i64 %second)
  %sum = extractvalue { i64, i1 } %added, 0
  store i64 %sum, ptr %cell, align 8
  %exchange = cmpxchg ptr %cell, i64 37, i64 0 seq_cst seq_cst
  %succeeded = extractvalue { i64, i1 } %exchange, 1
  %status = select i1 %succeeded, i32 0, i32 1
  ret i32 %status
}
