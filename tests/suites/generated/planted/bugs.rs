//! The bugs for each sanitizer. Each is statements that are sound when `BUG` is 0.

use super::program::{Buffer, Program};

impl Program<'_> {
    /// Defines a function that may be inlined, or may not.
    fn define(&mut self, function: &str) {
        self.outside +=
            &format!("{} {function}\n", self.random.pick(&["static", "static", "", "__attribute__((noinline))"]));
    }

    fn define_with(&mut self, head: &str, body: &str) {
        self.define(&format!("{head} {{ unsigned long sum = 0; {body} }}"));
    }

    pub fn address_bug(&mut self, is_heap_only: bool) -> String {
        let Buffer { name, length, is_on_heap } = self.some_buffer();
        let (last, past) = ((length - 1).to_string(), format!("{} + BUG", length - 1));
        let kind =
            if is_heap_only { self.random.pick(&[0, 0, 1, 2, 6, 11, 12, 15, 15]) } else { self.random.below(20) };
        match kind {
            0 if is_on_heap => {
                format!("if (BUG) free({name}); {} if (BUG) {name} = calloc({length}, 8);", self.sweep(&name, &last))
            }
            1 if is_on_heap => format!("if (BUG * one) free({name}), free({name});"),
            0 | 1 => {
                let distance = 8 + self.random.below(100);
                // A callee knows no object, so whether it meets a redzone so far away is chance.
                let access = self.random.pick(&["#[$] = sum;", "sum += #[$];", "long unused = #[$ * one];"]);
                access.replace('#', &name).replace('$', &format!("({last} + BUG * {distance})"))
            }
            2 => self.touch(&name, "-BUG"),
            3 => format!(
                "cell *gone = {name}; {{ cell inner[4] = {{one}}; if (BUG) gone = inner; }} {}",
                self.sweep("gone", "1")
            ),
            4 => {
                self.define("void lend@(cell **to) { cell inner[4] = {1}; if (BUG) *to = inner; }");
                format!("cell *gone = {name}; lend@(&gone); {}", self.sweep("gone", "1"))
            }
            5 => {
                let storage = self.random.pick(&["", "static"]);
                let access = self.sweep("pool", "8");
                format!(
                    "{storage} _Alignas(8) cell pool[32] = {{0}}; ASAN_POISON_MEMORY_REGION(pool + (BUG ? 8 : 16), 8 * sizeof *pool);
                    {access} ASAN_UNPOISON_MEMORY_REGION(pool, sizeof pool);"
                )
            }
            6 => {
                let access = self.sweep("cells", &past);
                self.define_with("void serve@(cell *cells, int one)", &format!("{access} exit(0);"));
                format!("serve@({name}, one);")
            }
            7 => {
                let access = self.sweep("own", &past);
                self.define("void throw@(jmp_buf to) { longjmp(to, 1); }");
                self.define_with("void handle@(int one)", &format!("cell own[{length}] = {{0}}; {access}"));
                "jmp_buf to; if (!setjmp(to)) throw@(to); handle@(one);".into()
            }
            8 => {
                self.define("void copy@(char *restrict to, char *restrict from) { memcpy(to, from, 8); }");
                "char packet[32] = {one}; copy@(packet, packet + (BUG ? 2 : 8)); sum += packet[0];".into()
            }
            9 => self.random.pick(&["int unused = 7 / (one - BUG);", "int unused = *(BUG * one ? 0 : &one);"]).into(),
            10 => format!(
                "cell varying[{length} * one]; bzero(varying, sizeof varying); {}",
                self.sweep("varying", &past)
            ),
            11 | 12 => self.release_from_aside(kind == 11),
            16 => format!(
                "cell *gone = {name}; {{ cell *literal = (cell[4]){{one}}; if (BUG) gone = literal; }} {}",
                self.sweep("gone", "1")
            ),
            17 => {
                format!("char *none = malloc({} - BUG); sum += *none = 1; free(none);", self.random.pick(&["1", "one"]))
            }
            18 => {
                self.outside += &format!("static _Thread_local cell each@[{length}];\n");
                self.sweep("each@", &past)
            }
            19 => self
                .random
                .pick(&[
                    "char to[8]; memccpy(to, \"0123456789\", ':', 8 + BUG);",
                    "wchar_t *to = malloc((3 - BUG) * sizeof *to); wcscpy(to, L\"ab\"); free(to);",
                    "wchar_t both[5] = {0}; wmemmove(both + 1, both, 4 + BUG * one);",
                    "char to[5 - BUG]; strftime(to, 5, \"%Y\", &(struct tm){0});",
                ])
                .into(),
            _ => self.sweep(&name, &past),
        }
    }

    /// An access that leaves its member for the next, or its object for another.
    pub fn stray_access(&mut self) -> String {
        let length = 2 + self.random.below(14);
        self.outside += &format!(
            "struct inner@ {{ long before; cell cells[{length}], after[3]; long last; }};
            struct outer@ {{ struct inner@ inner[2]; long last; }};\n"
        );
        let (start, end) = self.random.pick(&[
            ("struct outer@ own = {0}, *outer = &own;", ""),
            ("static struct outer@ own; struct outer@ *outer = &own;", ""),
            ("struct outer@ *outer = calloc(one, sizeof *outer);", "free(outer);"),
        ]);
        let member =
            self.random.pick(&["outer->inner[0].cells", "outer->inner[one].cells", "(&outer->inner[1])->cells"]);
        let (naming, name) = match self.random.below(3) {
            0 => (String::new(), member),
            1 => (format!("cell *named = {member};"), "named"),
            _ => (format!("cell *named = one ? {member} + 1 : outer->inner[0].after; named--;"), "named"),
        };
        let access = match self.random.below(6) {
            0 => self.touch(name, "-BUG"),
            1 => {
                let access = self.touch("first", "far");
                format!(
                    "cell first[4] = {{0}}, second[4] = {{0}}; volatile long far = BUG * ((long)(second + 1) - (long)first) / (long)sizeof(cell); {access}"
                )
            }
            // To clear a fixed run of members is an idiom.
            _ => self.sweep(name, &format!("{} + BUG * one", length - 1)),
        };
        format!("{start} {naming} {access} {end}")
    }

    /// A thread or a signal handler frees a block while a loop that calls nothing waits for that.
    fn release_from_aside(&mut self, is_by_thread: bool) -> String {
        self.outside +=
            &format!("static {} int turn@; static cell *lent@;\n", self.random.pick(&["volatile", "_Atomic"]));
        let release = "{ if (BUG) free(lent@); turn@ = 2; }";
        let (start, end) = if is_by_thread {
            self.define(&format!("void *aside@(void *none) {{ while (!turn@) sched_yield(); {release} return 0; }}"));
            ("pthread_t thread; pthread_create(&thread, 0, aside@, 0);", "pthread_join(thread, 0);")
        } else {
            self.define(&format!("void aside@(int number) {{ if (turn@ == 1) {release} }}"));
            (
                "sigaction(SIGALRM, &(struct sigaction){.sa_handler = aside@}, 0); ualarm(500, 500);",
                "ualarm(0, 0); signal(SIGALRM, SIG_DFL); alarm(20);",
            )
        };
        // An atomic access would by itself keep the checks in the loop.
        let access = self.random.pick(&["sum += block[1];", "block[1] = round;", "get@(block, 1);"]);
        format!(
            "cell *block = lent@ = calloc(2, sizeof *block); {start}
            for (int round = 0; round < 3 * one; round++) {{ {access} if (!round) for (turn@ = 1; turn@ == 1;); }}
            {end} free(block);"
        )
    }

    pub fn leak(&mut self) -> String {
        let block =
            self.random.pick(&["malloc(40)", "calloc(5 * one, 8)", "strdup(\"thirty letters or so make this up\")"]);
        let usage = self.random.pick(&[
            "",
            "*lost = one;",
            "snprintf(lost, 20, \"%d\", one); puts(lost);",
            "memset(lost, one, 24); sum += lost[one];",
        ]);
        let body = match self.random.below(4) {
            3 => format!(
                "char *both[2] = {{0}}; both[one] = {block}; char *lost = both[one * one]; {usage} if (!BUG) free(lost);"
            ),
            0 => format!("char *lost = {block}; {usage} if (!BUG) free(lost);"),
            1 => format!("char *lost = {block}; {usage} if (!BUG) free(lost); lost = {block}; free(lost);"),
            _ => format!(
                "char **holder = malloc(8), *lost = *holder = {block}; {usage} if (!BUG) free(lost); free(holder);"
            ),
        };
        self.define_with("void work@(int one)", &body);
        "work@(one);".into()
    }

    pub fn memory_bug(&mut self) -> String {
        let (source, value) = self.random.pick(&[
            ("cell unset; if (one != BUG) unset = 1;", "unset"),
            ("cell cells[3]; cells[0] = cells[2] = one;", "cells[BUG]"),
            ("cell *fresh = malloc(32); fresh[0] = 0;", "fresh[BUG * one]"),
            ("cell cells[4]; memset(cells, 1, (3 - BUG) * one * sizeof *cells);", "cells[2]"),
            ("char text[8]; strcpy(text, one ? \"a\" : \"bc\");", "text[1 + BUG]"),
            (
                "struct { cell set, unset; } first, second; first.set = 1; second = first;",
                "(BUG ? second.unset : second.set)",
            ),
        ]);
        let forms = [
            "#",
            "(# + 1)",
            "(# & 1)",
            "(# >> 1)",
            "-#",
            "(# * zero)",
            "(# / large)",
            "(# % (zero + 1))",
            "((char)# < large)",
        ];
        let value = self.random.pick(&forms).replace('#', value);
        let usage = self.random.pick(&[
            "if (#) sum++;",
            "for (int i = 0; i < 2 && # > i; i++) {}",
            "switch (#) { case 1: puts(\"one\"); }",
            "cell spare[1]; put@(spare, 0, #);",
            "long kept = #; if (kept) puts(\"kept\");",
            "__asm__ volatile(\"\" :: \"r\"(#));",
        ]);
        let end = if source.contains("malloc") { "free(fresh);" } else { "" };
        format!("int zero = 0, large = 1000; {source} {} {end}", usage.replace('#', &value))
    }

    /// Two threads take turns, which the sanitizer sees only if their accesses to the flag are ordered.
    pub fn race(&mut self) -> String {
        let write = self.random.pick(&[
            "cells[1] = one;",
            "cells[1] = cells[1];",
            "put@(cells, one, 3);",
            "memset(cells, 0, 2 * one * sizeof *cells);",
        ]);
        // `memcmp` may stop before the element, and the runtime does not see `strcat`.
        let other = std::iter::repeat_with(|| self.sweep("cells", "1"))
            .find(|text| !text.contains("memcmp") && !text.contains("strcat"))
            .unwrap_or_default();
        let (first, second) = if self.random.below(2) == 0 { (write, &other[..]) } else { (&other[..], write) };
        let hidden = self.random.pick(&["", " * one"]);
        self.outside += &format!("static _Atomic {} turn@;\n", self.random.pick(&["char", "int", "long"]));
        self.define(&format!(
            "void *first@(void *cells_) {{ cell *cells = cells_; unsigned long sum = 0; int one = 1; {first}
            atomic_store_explicit(&turn@, 1, (BUG ? memory_order_relaxed : memory_order_release){hidden}); return 0; }}"
        ));
        let Buffer { name, .. } = self.some_buffer();
        format!(
            "cell *cells = {name}; pthread_t thread; pthread_create(&thread, 0, first@, cells);
            while (!atomic_load_explicit(&turn@, memory_order_acquire)) sched_yield();
            {second} pthread_join(thread, 0);"
        )
    }

    pub fn undefined_behavior(&mut self) -> String {
        let operand = self.random.pick(&["BUG", "BUG * one", "flaw"]);
        let expression = self.random.pick(&[
            "INT_MAX + #",
            "LONG_MIN - #",
            "(1 << 30) * (1 + #)",
            "-(INT_MIN + 1 - #)",
            "1u << (31 + #)",
            "(1 << 30) << (2 * #)",
            "cells[3 + #]",
            "*(int *)((char *)cells + #)",
            "(int)(1e12 * #)",
            "__builtin_ctz(1 - #)",
            "*(_Bool *)&(char){1 + #}",
        ]);
        let usage = self.random.pick(&[
            "long unused = $;",
            "sum += $;",
            "if (($) > 5) puts(\"large\");",
            "for (int i = 0; i < 3; i++) sum ^= $;",
        ]);
        format!("int flaw = BUG, cells[4] = {{one}}; {}", usage.replace('$', &expression.replace('#', operand)))
    }
}
