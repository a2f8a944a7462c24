//! A sound program of buffers and accesses, around the place for a bug. `one` is 1, unknown to the optimizer, and `@`
//! in a name becomes the program's number.

use sancc_tests::Random;

#[derive(Clone)]
pub struct Buffer {
    pub name: String,
    pub length: usize,
    pub is_on_heap: bool,
}

pub struct Program<'r> {
    pub random: &'r mut Random,
    number: usize,
    buffers: Vec<Buffer>,
    /// Definitions before the program's function. `cell` is the type of the buffers' elements.
    pub outside: String,
    body: String,
}

impl<'r> Program<'r> {
    pub fn new(random: &'r mut Random, number: usize, sanitizer: &str) -> Self {
        // Narrower accesses would crowd one another out of the runtime's short history of each word.
        let element = if sanitizer == "thread" { "long" } else { random.pick(&["char", "short", "int", "long"]) };
        let outside = format!(
            "#undef cell\n#define cell {element}\n\
            static void put@(cell *cells, int index, long value) {{ cells[index] = value; }}\n\
            static long get@(cell *cells, int index) {{ return cells[index]; }}\n"
        );
        Self { random, number, buffers: Vec::new(), outside, body: String::new() }
    }

    fn add_buffer(&mut self, is_heap_only: bool) {
        let (name, length) = (format!("b@_{}", self.buffers.len()), 2 + self.random.below(14));
        let place = if is_heap_only { 3 } else { self.random.below(6) };
        match place {
            0 => self.outside += &format!("static cell {name}[{length}];\n"),
            1 | 2 => self.body += &format!("cell {name}[{length}] = {{one}};\n"),
            _ => self.body += &format!("cell *{name} = calloc({length}, sizeof *{name});\n"),
        }
        self.buffers.push(Buffer { name, length, is_on_heap: place > 2 });
    }

    pub fn some_buffer(&mut self) -> Buffer {
        self.buffers[self.random.below(self.buffers.len())].clone()
    }

    /// A statement that touches one element, in one of the ways that programs do.
    pub fn touch(&mut self, name: &str, index: &str) -> String {
        let index = format!("({index}){}", self.random.pick(&["", " * one"]));
        let forms = [
            "#[$] = sum;",
            "sum += #[$];",
            "{ long unused = #[$]; }",
            "#[$] = #[$];",
            "put@(#, $, sum);",
            "get@(#, $);",
            "sum ^= get@(#, $);",
            "__atomic_fetch_add(&#[$], 1, __ATOMIC_RELAXED);",
        ];
        self.random.pick(&forms).replace('#', name).replace('$', &index)
    }

    /// The same for the last of the elements up to `last`, or for all of them.
    pub fn sweep(&mut self, name: &str, last: &str) -> String {
        let forms = [
            "for (int i = 0; i <= $; i++) #[i] = i;",
            "for (int i = $; i >= 0; i--) sum += #[i] & 3;",
            "for (cell *next = #; next != # + $ + 1; next++) sum += *next;",
            "memset(#, 1, SIZE);",
            "bzero(#, SIZE);",
            "{ long copy[20]; memcpy(copy, #, SIZE); }",
            "{ long copy[20] = {one}; mempcpy(#, copy, SIZE); }",
            "{ long copy[20] = {one}; memmove(#, copy, SIZE); }",
            "{ long copy[20]; memcpy(copy, #, sizeof *#); memset(copy, 0, sizeof copy); memcmp(copy, #, SIZE); }",
            "{ TEXT strcpy((char *)#, text); }",
            "{ TEXT sum += !stpcpy((char *)#, text); }",
            "{ TEXT sprintf((char *)#, \"%s\", text); }",
            "{ TEXT *(char *)# = 0; strcat((char *)#, text); }",
            "strncpy((char *)#, \"a\", SIZE);",
        ];
        if self.random.below(5) < 2 {
            return self.touch(name, last);
        }
        let last = format!("({last}){}", self.random.pick(&["", " * one"]));
        let form = self.random.pick(&forms).replace("TEXT", "char text[160] = {0}; memset(text, 'a', SIZE - 1);");
        form.replace("SIZE", "($ + 1) * sizeof *#").replace('#', name).replace('$', &last)
    }

    fn add_sound_statements(&mut self) {
        for _ in 0..self.random.below(5) {
            let Buffer { name, length, .. } = self.some_buffer();
            let last = self.random.below(length).to_string();
            let statement = self.sweep(&name, &last);
            self.body += &format!("{}{statement}\n", self.random.pick(&["", "", "if (one) ", "if (sum & 1) "]));
        }
    }

    pub fn text(mut self, sanitizer: &str) -> String {
        // On a processor that cannot ignore tags, only the heap has them.
        let is_heap_only = sanitizer == "hwaddress";
        (0..2 + self.random.below(3)).for_each(|_| self.add_buffer(is_heap_only));
        self.add_sound_statements();
        let bug = match sanitizer {
            "address" if self.random.below(8) > 0 => self.address_bug(false),
            "hwaddress" => self.address_bug(true),
            "memory" => self.memory_bug(),
            "object-bounds" => self.stray_access(),
            "thread" => self.race(),
            "undefined" => self.undefined_behavior(),
            _ => self.leak(),
        };
        self.body += &format!("{{ {bug} }}\n");
        self.add_sound_statements();
        let on_heap = self.buffers.iter().filter(|buffer| buffer.is_on_heap);
        let releases: String = on_heap.map(|buffer| format!("free({}); ", buffer.name)).collect();
        // At `exit`, the locals still hold their blocks.
        let ending = self
            .random
            .pick(&[
                "#",
                "# printf(\"%lu\", sum);",
                "# printf(\"%lu\", sum);",
                "exit(0);",
                "finish@(one);",
                "if (BUG) { # } else leave();",
            ])
            .replace('#', &releases);
        self.outside += &format!(
            "static void finish@(int one) {{ char line[{}]; if (one > 1) fgets(line, 8, stdin); if (one) exit(0); }}\n",
            8 << self.random.below(10)
        );
        let Self { number, outside, body, .. } = self;
        format!("{outside}static void program@(int one) {{ unsigned long sum = 0;\n{body}{ending} }}\n")
            .replace('@', &number.to_string())
    }
}
