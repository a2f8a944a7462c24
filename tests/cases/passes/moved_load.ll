; A load that `gvn` moves to the end of a latch is visited there again. It must not be taken for the next access.
; test: output
; flags: -O2 -passes=gvn -S -emit-llvm -o -
@counter = global i32 0
@other = global i32 0
declare i32 @step(i32)

; CHECK-LABEL: @next_block_stores
; CHECK-NOT: [ 55,
define i32 @next_block_stores() {
entry:
  store i32 1, ptr @counter
  br label %header
header:
  %count = load i32, ptr @counter
  switch i32 %count, label %join [ i32 7, label %latch  i32 9, label %side ]
latch:
  %ignored = call i32 @step(i32 %count)
  br label %header
side:
  store i32 55, ptr @other
  br label %join
join:
  %last = load i32, ptr @counter
  ret i32 %last
}

; CHECK-LABEL: @latch_comes_last
; CHECK: call i32 @step
; CHECK-NEXT: load i32, ptr @counter
define i32 @latch_comes_last() {
entry:
  store i32 1, ptr @counter
  br label %header
header:
  %count = load i32, ptr @counter
  %more = icmp slt i32 %count, 9
  br i1 %more, label %latch, label %done
done:
  ret i32 %count
latch:
  %ignored = call i32 @step(i32 %count)
  br label %header
}
