//! Nothing is misread in silence: a table that is ambiguous or damaged gets a message with the cause and the line.

use thalweg::io::{DecimalMark, TableOptions};

use crate::{assert_refused, file, numbers, open, table_of};

#[test]
fn a_refusal_names_the_cause_and_the_line() {
    let tecplot = |rest: &str| format!("VARIABLES = \"x\" \"y\"\n{rest}");
    let cases = [
        ("x;y\n1;2\n1,234;5\n".into(), "line 3: \"1,234\" in column \"x\" may be 1.234 or 1234; say which"),
        ("x;y\n1.5;2\n1,234;5\n".into(), "line 3: \"1,234\""),
        ("x;y\n1,5;2\n1.234;5\n".into(), "line 3: \"1.234\""),
        (
            "Title\nx [px],x [mm],y\n1,2,3\n".into(),
            "line 2: both \"x [px]\" (column 1) and \"x [mm]\" (column 2) could be x",
        ),
        ("x,y,y\n1,2,3\n".into(), "could be y; choose it with --y-column or Y Column"),
        ("x [mm],y [m]\n1,2\n".into(), "line 1: x is in \"mm\" and y in \"m\""),
        ("X,Y,Z\n(micron),(µm),(pixel)\n1,2,3\n".into(), "x is in \"µm\" and z in \"px\""),
        ("x,y\r\r1,2\r3,#DIV/0!\r".into(), "line 4: \"#DIV/0!\" in column \"y\" is not a number"),
        ("#REF!\t2\t3\t1\t1\t0.5\t0\n1.5\t2\t3\t1\t1\t0.5\t1\n".into(), "line 1: \"#REF!\" in column \"x\""),
        ("x,y\none,two\n1,2\n".into(), "line 2: \"one\" in column \"x\""),
        ("x,y,note\r\n1,2,\"a\r\nb\"\r\n3,4\r\n".into(), "line 4 has 2 cells, but the header has 3"),
        ("x,y\n1,5,2,5\n".into(), "line 2 has 4 cells, but the header has 2; a cell with a comma in it needs quotes"),
        ("x,y,note\n1,2,\"a\n3,4,b\n".into(), "line 2: a cell starts with a quote that is not closed"),
        ("x,y,note\n1,2,\"a\n3,4,\"b\n".into(), "line 2: a cell starts with a quote that is not closed"),
        ("1,2\nx,y\n3,4\n".into(), "line 1 holds a particle, but the header only comes in line 2"),
        ("x,y\n1,2\0\n".into(), "line 2 holds a zero byte"),
        ("PK\x03\x04".into(), "save the table as CSV"),
        ("\n1.5 2.5 0\n".into(), "line 2: there is no column \"x\", for the rows have no header"),
        ("1 6.4 17.4 -3.7 49 36 43 0.02 0.000\n".into(), "choose columns by number"),
        ("2\n1 1.5 2 3 7 7 7 7\n".into(), "line 1 promises 2 rows, but 1 follow"),
        (tecplot("ZONE I=2\n1 2\nZONE I=1\n1 2\n"), "line 2: the zone is cut off"),
        (tecplot("ZONE I=1\n1 2\n3 4\n"), "line 4 goes beyond the 1 rows of the zone in line 2"),
        (tecplot("ZONE I=3\n1 2 3\n4 5 6\n"), "line 3 has 3 values, but there are 2 variables"),
        (tecplot("ZONE I=2 F=POINT\n1\n4 5\n"), "line 3: the row has fewer values"),
        (tecplot("ZONE I=2 F=BLOCK\n1 2\n2*0.5\n"), "line 4: \"2*0.5\" is not a number"),
        (tecplot("ZONE N=3, E=1, ZONETYPE=FETriangle\n"), "line 2: a zone with ZONETYPE = \"FETriangle\""),
        (tecplot("ZONE SOLUTIONTIME=soon\n"), "line 2: SOLUTIONTIME is \"soon\""),
        (tecplot("1 2\nVARIABLES = y x\n"), "line 3 lists other variables than line 1"),
    ];
    for (text, cause) in cases {
        assert_refused(table_of(&text), cause);
    }
    let options = TableOptions::default();
    assert_refused(open(&[file("in", b"\xff\xfex\0\n\0y")], &options), "line 2: the UTF-16 text is damaged or cut off");
    let units = [file("a", "x [mm],y\n1,2\n"), file("b", "x [m],y\n1,2\n")];
    assert_refused(open(&units, &options), "b: line 1: x is in m, but in mm in an earlier file");
    assert_refused(open(&[file("rt_is.1", "0"), file("ptv_is.1", "0")], &options), "an earlier file is frame 1 too");
}

#[test]
fn three_digits_after_a_mark_are_read_as_the_others_or_the_user_say() {
    let cases = [
        ("1.234;7;0", None, 1.234),
        ("1,234;0,125;0", None, 1.234),
        ("1,234;1\u{a0}234,567;0", None, 1.234),
        ("1,234;7;0,5", None, 1.234),
        ("1,234;1,234.5;0", None, 1234.0),
        ("1.234;1.234,5;0", None, 1234.0),
        ("1,234;7;0", Some(DecimalMark::Comma), 1.234),
        ("1,234;7;0", Some(DecimalMark::Point), 1234.0),
        ("1.234;7;0", Some(DecimalMark::Comma), 1234.0),
    ];
    for (row, decimal_mark, x) in cases {
        let options = TableOptions { decimal_mark, ..TableOptions::default() };
        assert_eq!(open(&[file("in", format!("x;y;mass\n{row}"))], &options).unwrap().cloud().points[0][0], x, "{row}");
    }
    assert_eq!(numbers(&table_of("x,y,frame\n0.5,2,\"1,000\"").unwrap().cloud(), "frame"), [1000.0]);
}

#[test]
fn a_choice_that_is_likely_but_not_sure_gets_a_warning() {
    let cases = [
        ("X,x,y\n9,1,2\n", "line 1: both \"x\" (column 2) and \"X\" (column 1) could be x, and the former was taken"),
        ("x (left),y (top)\n1,2\n", "which were taken for one unit"),
        ("x;y;area\n1;2;1,234\n", "line 2: \"1,234\" in column \"area\" may be 1.234 or 1234, so the column was left"),
        (" ,Label,X,Y\n1,a,1,2\n2,Mean,1,2\n3,SD,0,0\n4,Min,1,2\n5,Max,1,2\n", "rows from line 3 on sum up the others"),
    ];
    for (text, doubt) in cases {
        let table = table_of(text).unwrap();
        assert_eq!(table.cloud().points, [[1.0, 2.0, 0.0]]);
        assert!(matches!(table.warnings(), [only] if only.contains(doubt)), "{:?}", table.warnings());
    }
    let warning_of = |text| {
        open(&["10.csv", "2.csv"].map(|name| file(name, text)), &TableOptions::default()).unwrap().warnings()[0].clone()
    };
    assert!(warning_of("x,y\n1,2\n").contains("10.csv comes before"));
    assert!(warning_of("x,y,Slice\n1,2,1\n1,2,2\n").contains("so each file is a frame"));
}
