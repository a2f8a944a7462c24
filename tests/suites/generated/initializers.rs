//! Initializers of every shape, for objects of every kind of storage: designators, ranges, overriding, elided braces,
//! unions, bit-fields, strings and flexible array members. The program prints each object, the size of its symbol,
//! and then overwrites it, which shows in any neighbour that it overlaps.

use crate::compare::{GCC, Program, expand};
use sancc_tests::{CLANG, Checked, Random};
use std::rc::Rc;

const OBJECTS: usize = 7;

const PRELUDE: &str = r#"int printf(const char *, ...);
char pool[16];
int seven = 7;
__attribute__((noinline)) static int same(int n) { return n; }
__attribute__((noinline)) static void put(long n) { printf(" %ld", n); }
__attribute__((noinline)) static void finish(void *object, long size) {
    __builtin_memset(object, 0x5a, size);
    printf("\n");
}
__attribute__((noinline)) static void dirty_stack(void) { char bytes[8192]; finish(bytes, sizeof bytes); }
#define SYMBOL_SIZE(name) ({ long size; __asm__("movq $" #name "@SIZE, %0" : "=r"(size)); size; })
"#;

const NUMBERS: &[&str] = &[
    "char",
    "unsigned char",
    "short",
    "int",
    "int",
    "long",
    "_Bool",
    "float",
    "double",
    "long double",
    "__int128",
    "_Complex float",
];
/// The types of a string's characters, with its prefix.
const CHARACTERS: &[(&str, &str)] =
    &[("char", ""), ("char", ""), ("unsigned char", ""), ("unsigned short", "u"), ("int", "L")];

enum Shape {
    Number,
    Pointer,
    /// With the prefix of a string that can initialize it.
    Array(Rc<CType>, usize, Option<&'static str>),
    /// An anonymous member has an empty name.
    Struct(Vec<(String, Rc<CType>)>),
    /// With the member that holds the value in the end. The others are only ever overridden.
    Union(Vec<(String, Rc<CType>)>, usize),
}

struct CType {
    /// A declaration, with `@` for the name.
    spelling: String,
    shape: Shape,
}

impl CType {
    fn array_of(element: Rc<Self>, length: usize, prefix: Option<&'static str>, bound: &str) -> Rc<Self> {
        let spelling = element.spelling.replace('@', &format!("@[{bound}]"));
        Rc::new(Self { spelling, shape: Shape::Array(element, length, prefix) })
    }

    /// The indices of the subobjects that an initializer goes through.
    fn children(&self) -> std::ops::Range<usize> {
        match &self.shape {
            Shape::Number | Shape::Pointer => 0..0,
            Shape::Array(_, length, _) => 0..*length,
            Shape::Struct(members) => 0..members.len(),
            Shape::Union(_, active) => *active..active + 1,
        }
    }

    /// A subobject's designator and type.
    fn child(&self, index: usize) -> (String, Rc<Self>) {
        match &self.shape {
            Shape::Array(element, ..) => (format!("[{index}]"), element.clone()),
            Shape::Struct(members) | Shape::Union(members, _) => {
                let (name, ty) = &members[index];
                (if name.is_empty() { String::new() } else { format!(".{name}") }, ty.clone())
            }
            _ => unreachable!("a scalar has no parts"),
        }
    }

    /// Whether an initializer without designators reaches the right member.
    fn starts_in_order(&self) -> bool {
        self.children().start == 0
    }

    fn printing(&self, path: &str) -> String {
        match &self.shape {
            Shape::Number => format!("put({path}); "),
            Shape::Pointer => format!("put({path} ? {path} - pool : -1); "),
            Shape::Array(element, length, _) => {
                let index = format!("i{}", path.len());
                let body = element.printing(&format!("{path}[{index}]"));
                format!("for (int {index} = 0; {index} < {length}; {index}++) {{ {body}}} ")
            }
            _ => self
                .children()
                .map(|index| self.child(index))
                .map(|(step, ty)| ty.printing(&format!("{path}{step}")))
                .collect(),
        }
    }
}

/// The aggregates around the subobject that comes next, each with the index within it.
type Cursor = Vec<(Rc<CType>, usize)>;

struct Generator {
    random: Random,
    declarations: String,
    names: usize,
    allows_variables: bool,
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn ty(&mut self, depth: u32) -> Rc<CType> {
        let scalar = |spelling: String, shape: Shape| Rc::new(CType { spelling, shape });
        match self.random.below(if depth == 0 { 5 } else { 12 }) {
            0..3 => scalar(format!("{} @", self.random.pick(NUMBERS)), Shape::Number),
            3 => scalar("char *@".into(), Shape::Pointer),
            4 => {
                let ((name, prefix), length) = (self.random.pick(CHARACTERS), 1 + self.random.below(6));
                CType::array_of(scalar(format!("{name} @"), Shape::Number), length, Some(prefix), &length.to_string())
            }
            5..7 => {
                let length = self.random.pick(&[1, 2, 3, 3, 4, if depth == 1 { 20 } else { 2 }]);
                CType::array_of(self.ty(depth - 1), length, None, &length.to_string())
            }
            _ => self.named_record(depth, None),
        }
    }

    fn record(&mut self, depth: u32, tail: Option<Rc<CType>>) -> (&'static str, String, Shape) {
        let is_union = tail.is_none() && self.random.percent(25);
        let (mut body, mut members) = (String::new(), Vec::new());
        for _ in 0..1 + self.random.below(3) {
            let (name, ty) = match self.random.below(10) {
                0..2 => {
                    let unnamed = if is_union { "" } else { self.random.pick(&["", "", "int : 3; ", "int : 0; "]) };
                    let (base, widest) =
                        self.random.pick(&[("int", 32), ("unsigned", 32), ("long", 64), ("unsigned char", 8)]);
                    let spelling = format!("{unnamed}{base} @ : {}", 1 + self.random.below(widest));
                    (self.name("m"), Rc::new(CType { spelling, shape: Shape::Number }))
                }
                2 if depth > 1 => {
                    let (keyword, inner, shape) = self.record(depth - 1, None);
                    (String::new(), Rc::new(CType { spelling: format!("{keyword} {inner}"), shape }))
                }
                _ => (self.name("m"), self.ty(depth - 1)),
            };
            members.push((name, ty));
        }
        members.extend(tail.map(|tail| ("tail".to_owned(), tail)));
        members.iter().for_each(|(name, ty)| body += &format!("{}; ", ty.spelling.replace('@', name)));
        let body = format!("{{ {body}}}{}", if self.random.percent(10) { " __attribute__((packed))" } else { "" });
        let active = self.random.below(members.len());
        if is_union { ("union", body, Shape::Union(members, active)) } else { ("struct", body, Shape::Struct(members)) }
    }

    fn named_record(&mut self, depth: u32, tail: Option<Rc<CType>>) -> Rc<CType> {
        let ((keyword, body, shape), tag) = (self.record(depth, tail), self.name("R"));
        self.declarations += &format!("{keyword} {tag} {body};\n");
        Rc::new(CType { spelling: format!("{keyword} {tag} @"), shape })
    }

    fn scalar(&mut self, shape: &Shape) -> String {
        let templates: &[&str] = match (shape, self.allows_variables && self.random.percent(30)) {
            (Shape::Pointer, false) => &["pool + $n % 16", "&pool[3]", "pool", "0"],
            (Shape::Pointer, true) => &["pool + seven"],
            (_, false) => &["$n", "$n", "$n", "-$n", "0", "'c'", "sizeof(int) * $n"],
            (_, true) => &["seven + $n", "same($n)"],
        };
        expand(self.random.pick(templates), |_| (1 + self.random.below(120)).to_string())
    }

    /// As long as the array, without its terminator, or shorter.
    fn string(&mut self, ty: &CType) -> Option<String> {
        let Shape::Array(_, length, Some(prefix)) = ty.shape else { return None };
        Some(format!("{prefix}\"{}\"", &"abcdefg"[..self.random.below(length + 1)]))
    }

    /// An initializer for all of an object.
    fn whole(&mut self, ty: &Rc<CType>) -> String {
        match self.string(ty) {
            _ if ty.children().is_empty() => self.scalar(&ty.shape),
            Some(string) if self.random.percent(60) => self.random.pick(&["@", "@", "{@}"]).replace('@', &string),
            _ if self.random.percent(12) => "{}".into(),
            _ => format!("{{{}}}", self.items(ty, ty.children()).join(", ")),
        }
    }

    /// Moves the cursor to a random subobject. Gives the designators, and whether there is a range among them.
    fn designate(&mut self, cursor: &mut Cursor, ty: &Rc<CType>, children: std::ops::Range<usize>) -> (String, bool) {
        let (mut text, mut has_range, mut ty, mut children) = (String::new(), false, ty.clone(), children);
        cursor.clear();
        loop {
            let index = children.start + self.random.below(children.len());
            let (step, inner) = ty.child(index);
            if step.starts_with('[') && self.random.percent(25) {
                text += &format!("[{} ... {index}]", self.random.below(index + 1));
                has_range = true;
            } else {
                text += &step;
            }
            cursor.push((ty, index));
            (children, ty) = (inner.children(), inner);
            if children.is_empty() || (!step.is_empty() && self.random.percent(55)) {
                return (text + " = ", has_range);
            }
        }
    }

    /// The items of a braced list that initializes some of these children.
    fn items(&mut self, ty: &Rc<CType>, children: std::ops::Range<usize>) -> Vec<String> {
        let mut items = Vec::new();
        let mut cursor = Cursor::from_iter(ty.starts_in_order().then(|| (ty.clone(), 0)));
        if let Shape::Union(members, _) = &ty.shape
            && let (name, other) = &members[self.random.below(members.len())]
            && !name.is_empty()
            && self.random.percent(40)
        {
            items.push(format!(".{name} = {}", self.whole(other)));
            cursor.clear();
        }
        let (designated_share, mut has_designated) = (self.random.pick(&[0, 30, 100]), false);
        for _ in 0..1 + self.random.below(2 + children.len().min(6)) {
            let is_designated = cursor.is_empty() || self.random.percent(designated_share);
            has_designated |= is_designated;
            let (designators, has_range) =
                if is_designated { self.designate(&mut cursor, ty, children.clone()) } else { (String::new(), false) };
            let mut target = cursor.last().map(|(outer, index)| outer.child(*index).1).expect("it points somewhere");
            // A brace would belong to the outermost subobject, so what follows elided ones has none.
            let is_elided = !has_range && self.random.percent(35) && can_elide(&target);
            while is_elided && !target.children().is_empty() {
                cursor.push((target.clone(), 0));
                target = target.child(0).1;
            }
            // gcc repeats a scalar that is not constant, but not always an aggregate that holds one.
            let repeats_scalar = target.children().is_empty()
                && designators.split_once(" ... ").is_some_and(|(_, rest)| !rest.contains(['[', '.']));
            let allowed_variables = self.allows_variables;
            self.allows_variables &= !has_range || repeats_scalar;
            let value = self.whole(&target);
            // gcc and clang each misplace a bare string that follows a designated character.
            let needs_braces = !is_designated && has_designated && value.ends_with('"');
            items.push(if needs_braces { format!("{{{value}}}") } else { designators + &value });
            self.allows_variables = allowed_variables;
            while let Some((outer, index)) = cursor.pop() {
                let end = if cursor.is_empty() { children.end } else { outer.children().end };
                if index + 1 < end {
                    cursor.push((outer, index + 1));
                    break;
                }
            }
            // gcc and clang go on from a range in different ways.
            if has_range {
                cursor.clear();
            }
        }
        items
    }

    /// An array whose length its initializer gives, and that initializer.
    fn open_array(&mut self) -> (Rc<CType>, String) {
        let length = 1 + self.random.below(4);
        if self.random.percent(15) {
            let character = Rc::new(CType { spelling: "char @".into(), shape: Shape::Number });
            return (CType::array_of(character, length, None, ""), format!("\"{}\"", &"xyz"[..length - 1]));
        }
        let element = self.ty(2);
        let array = CType::array_of(element.clone(), length, None, "");
        let is_in_order = self.random.percent(50);
        let mut items = if is_in_order {
            (1..length).map(|_| self.whole(&element)).collect()
        } else {
            self.items(&array, 0..length)
        };
        let last = if is_in_order { String::new() } else { format!("[{}] = ", length - 1) };
        items.push(last + &self.whole(&element));
        (array, format!("{{{}}}", items.join(", ")))
    }

    /// A definition at file scope, and a function that shows it.
    fn object(&mut self, number: usize) -> String {
        let storage =
            self.random.pick(&["", "", "static", "_Thread_local", "local", "auto", "auto", "literal", "auto literal"]);
        self.allows_variables = storage.starts_with("auto");
        let name = format!("object{number}");
        let mut size = format!("sizeof {name}");
        let (ty, value) = match self.random.below(10) {
            0..4 if !self.allows_variables && storage != "literal" => {
                let (tail, elements) = self.open_array();
                let ty = self.named_record(2, Some(tail.clone()));
                let head = self.items(&ty, 0..ty.children().end - 1).join(", ");
                size = format!("((char *)&{name}.tail[{}] - (char *)&{name})", tail.children().end);
                (ty, format!("{{{head}, .tail = {elements}}}"))
            }
            0..2 => self.open_array(),
            _ => {
                let ty = self.named_record(3, None);
                let value = self.whole(&ty);
                (ty, value)
            }
        };
        let (declared, type_name) = (ty.spelling.replace('@', &name), ty.spelling.replace('@', ""));
        let (definition, pointer) = (format!("{declared} = {value};\n"), ty.spelling.replace('@', "(*pointer@)"));
        let literal =
            || format!("{} = &({type_name}){{{}}};\n", pointer.replace('@', &number.to_string()), unbraced(&value));
        let (outside, inside) = match storage {
            "local" => (String::new(), format!("static {definition}")),
            "auto" => (String::new(), definition),
            "literal" => (literal(), String::new()),
            "auto literal" => (String::new(), literal()),
            _ => (format!("{storage} {definition}"), String::new()),
        };
        let mut path = name.clone();
        if storage.ends_with("literal") {
            path = format!("(*pointer{number})");
            size = if let Shape::Array(_, length, _) = ty.shape {
                format!("{length} * sizeof *{path}")
            } else {
                format!("sizeof {path}")
            };
        }
        // gcc counts a struct's padding as well as its flexible array, and clang lets the two overlap.
        let symbol = match storage {
            "" if size.starts_with("sizeof") => format!("put(SYMBOL_SIZE({name}));"),
            "" => format!("put(SYMBOL_SIZE({name}) >= {size}); put(SYMBOL_SIZE({name}) <= {size} + sizeof {name});"),
            _ => String::new(),
        };
        let printing = ty.printing(&path);
        format!(
            "{outside}__attribute__((noinline)) static void show{number}(void) {{\n{inside}printf(\"{name}\"); \
             put({size}); {symbol}\n{printing}\nfinish(&{path}, {size}); }}\n"
        )
    }
}

/// Whether a scalar alone can start the object.
fn can_elide(ty: &CType) -> bool {
    ty.children().is_empty() || (ty.starts_in_order() && can_elide(&ty.child(0).1))
}

fn unbraced(value: &str) -> &str {
    value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(value)
}

pub fn check(seed: u64) -> Checked {
    let mut generator =
        Generator { random: Random(seed), declarations: String::new(), names: 0, allows_variables: false };
    let objects: String = (0..OBJECTS).map(|number| generator.object(number)).collect();
    let mut order: Vec<usize> = (0..OBJECTS).collect();
    if generator.random.percent(30) {
        order.reverse();
    }
    let calls: String = order.into_iter().map(|number| format!("dirty_stack(); show{number}();\n")).collect();
    let source = format!("{PRELUDE}{}{objects}int main(void) {{\n{calls}}}\n", generator.declarations);
    let mut program = Program::new("initializers", seed, source);
    // gold lacks the relocation for a symbol's size.
    program.link_flags = "-fuse-ld=bfd -no-pie";
    program.compare(&mut generator.random, &[GCC, CLANG])
}
