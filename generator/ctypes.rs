//! The C header for Python's ctypes. It reads just the forms that cbindgen writes.

use crate::each;
use crate::python::preamble;

const SCALARS: [(&str, &str); 8] = [
    ("bool", "c.c_bool"),
    ("double", "c.c_double"),
    ("int32_t", "c.c_int32"),
    ("int64_t", "c.c_int64"),
    ("size_t", "c.c_size_t"),
    ("uint8_t", "c.c_uint8"),
    ("ThalwegRole", "c.c_int"),
    ("void", "None"),
];

/// A declaration, such as `const double *origin` or `size_t dims[3]`.
struct Declared<'a> {
    r#type: &'a str,
    stars: usize,
    name: &'a str,
    length: Option<&'a str>,
}

impl<'a> Declared<'a> {
    fn of(text: &'a str) -> Self {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut words = words.filter(|word| !["", "const", "struct", "enum", "typedef"].contains(word));
        let (r#type, name) = (words.next().expect("a declaration has a type"), words.next().unwrap_or_default());
        Self { r#type, stars: text.matches('*').count(), name, length: words.next() }
    }

    /// A pointer is a bare address if it is a member, or if it points to what is not among the `complete` types.
    fn in_python(&self, complete: &[&str]) -> String {
        let scalar = SCALARS.iter().find(|(c, _)| *c == self.r#type).map(|(_, python)| *python);
        let plain = scalar.unwrap_or(self.r#type.trim_start_matches("Thalweg"));
        let pointer = match self.r#type {
            "char" => "c.c_char_p".into(),
            known if complete.contains(&known) => format!("c.POINTER({plain})"),
            _ => "c.c_void_p".into(),
        };
        match (self.stars, self.length) {
            (0, None) => plain.into(),
            (0, Some(length)) => format!("{plain} * {length}"),
            (1, _) => pointer,
            _ => format!("c.POINTER({pointer})"),
        }
    }
}

/// What a function returns, and what it takes.
fn signature(returned: &Declared, arguments: &str, complete: &[&str]) -> String {
    let arguments = arguments.split(',').filter(|argument| *argument != "void").map(Declared::of);
    returned.in_python(complete) + "," + &each(arguments, |argument| format!(" {},", argument.in_python(complete)))
}

pub fn module(header: &str) -> String {
    let is_code =
        |line: &&str| !line.starts_with(['/', '#']) && !line.starts_with("extern") && !line.starts_with("}  //");
    let code = Vec::from_iter(header.lines().map(str::trim).filter(is_code)).join("\n");
    let mut complete = Vec::from_iter(SCALARS.iter().map(|(c, _)| *c).filter(|c| *c != "void"));
    let (mut types, mut functions) = (String::new(), String::new());
    for item in code.split("\n\n").map(|item| item.trim().trim_end_matches(';')) {
        if let Some((start, members)) = item.strip_prefix("typedef struct ").and_then(|rest| rest.split_once(" {")) {
            let members = members.split(';').filter(|member| !member.contains('}')).map(Declared::of);
            let fields = each(members, |member| format!("        ({:?}, {}),\n", member.name, member.in_python(&[])));
            types += &format!(
                "\n\nclass {}(c.Structure):\n    _fields_ = (\n{fields}    )\n",
                start.trim_start_matches("Thalweg")
            );
            complete.push(start);
        } else if let Some((start, arguments)) = item.trim_end_matches(')').rsplit_once('(') {
            let declared = Declared::of(start);
            if let Some(name) = declared.name.strip_prefix("thalweg_") {
                functions += &format!("    {name:?}: ({}),\n", signature(&declared, arguments, &complete));
            } else {
                // The star is that of the callback.
                let signature = signature(&Declared { stars: 0, ..declared }, arguments, &complete);
                types += &format!("\n\n{} = c.CFUNCTYPE({signature})\n", declared.name.trim_start_matches("Thalweg"));
            }
        }
    }
    format!(
        "{}\nimport ctypes as c\nfrom typing import Any\n\n\nclass Status(c.c_int):\n    \
         \"\"\"Marks a function whose failure is an exception.\"\"\"\n{types}\n\n\
         # What each function returns, and what it takes.\nFUNCTIONS: dict[str, tuple[Any, ...]] = {{\n{functions}}}\n",
        preamble("`include/thalweg.h`, for ctypes.")
    )
}
