//! How a function with cleanups is spelt for LLVM. Each call is an `invoke`, after which its block goes on under the
//! name `bbN.1`, `bbN.2` and so on. All unwind to one pad, which runs the list.

pub const PERSONALITY: &str = "__gcc_personality_v0";

/// These open the entry block.
pub const EMPTY_LIST: &str = "%cleanups = alloca ptr, align 8\n  store volatile ptr null, ptr %cleanups, align 8\n";

pub const LIST_ADDRESS: &str = "bitcast ptr %cleanups to ptr";

pub const UNWIND_EDGE: &str = "unwind label %unwind";

pub const LANDING_PAD: &str = "unwind:
  %exception = landingpad { ptr, i32 } cleanup
  br label %unwind.test
unwind.test:
  %record = load volatile ptr, ptr %cleanups, align 8
  %is.done = icmp eq ptr %record, null
  br i1 %is.done, label %unwind.resume, label %unwind.run
unwind.run:
  %fields = load volatile [3 x ptr], ptr %record, align 8
  %next = extractvalue [3 x ptr] %fields, 0
  %function = extractvalue [3 x ptr] %fields, 1
  %argument = extractvalue [3 x ptr] %fields, 2
  store volatile ptr %next, ptr %cleanups, align 8
  invoke void %function(ptr %argument) to label %unwind.test unwind label %unwind
unwind.resume:
  resume { ptr, i32 } %exception
";
