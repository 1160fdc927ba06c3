//! The header in the repository against the C interface itself. `tests/install/` has a C program that uses it.

#[test]
fn the_header_is_up_to_date() {
    let fresh = concat!(env!("OUT_DIR"), "/thalweg.h");
    assert!(
        std::fs::read_to_string(fresh).unwrap() == include_str!("../include/thalweg.h"),
        "copy {fresh} to include/"
    );
}
