//! Tables as people type them, and columns chosen by hand.

use thalweg::io::{Table, TableOptions, Values};

use crate::{array, assert_refused, file, numbers, open, saved, table_of};

const POINTS: [[f64; 3]; 3] = [[1.5, 2.0, 0.0], [-1234.5, 4.25, 0.0], [5.0, 6.0, 0.0]];

fn by_hand(columns: [&str; 5]) -> TableOptions {
    let [x, y, z, frame, time] = columns.map(|name| Some(name.to_owned()).filter(|name| !name.is_empty()));
    TableOptions { x, y, z, frame, time, decimal_mark: None }
}

#[track_caller]
fn check(content: impl AsRef<[u8]>, options: &TableOptions) {
    let case = String::from_utf8_lossy(content.as_ref()).into_owned();
    let table = open(&[file("in", content)], options).unwrap_or_else(|error| panic!("{error}; {case:?}"));
    assert_eq!(
        (table.cloud().points, numbers(&table.cloud(), "frame")),
        (POINTS.into(), vec![0.0, 1.0, 2.0]),
        "{case:?}"
    );
    assert!(table.warnings().is_empty(), "{:?}; {case:?}", table.warnings());
}

#[test]
fn typed_tables_give_the_same_particles() {
    let rows = "0 1.5 2\n1 -1234.5 4.25\n2 5 6\n";
    let headers = [
        "# frame x y",
        "#frame x y",
        "frame x [mm] y [mm]",
        "frame_no x_um y_µm",
        "Frame pos_x pos_y\n- mm mm",
        "x y positions\nframe x y",
        "size 512 512\n\nframe X/m Y/m",
        "frame Points:0 Points:1\n# a remark on it",
    ];
    for header in headers {
        check(format!("{header}\n{rows}"), &TableOptions::default());
    }
    let tables = [
        "# frame,x,y\n0,1.5,2\n1,-1234.5,4.25\n2,5,6\n",
        "% frame\tx\ty\n0\t1.5\t2\n1\t-1234.5\t4.25\n2\t5\t6\r\n\x1a",
        "sep=;\nframe;x;y\n0;1,5;2\n1;-1\u{a0}234,5;4,25\n2;5;6\n;;\n",
        "frame,x,y\n0,1.5,2,\n# paused\n1,\"-1,234.5\",4.25\n,,\n2,5e0,+6",
        "Details,Values,\nframe, x in mm, \"y, (mm)\"\r\r\n0, 1.5, 2\r1, −1'234.5, 4.25\r\n2, 5, 6\n",
        "frame\t\tx\ty\n0\t1.5\t\t2\n1\t-1234.5\t4.25\n2\t5\t6\n",
        "X Y Slice\n1 1.5 2 0\n2 -1234.5 4.25 1\n3 5 6 2\n",
        "```csv\nframe,x,y,T [K]\n0,1.5,2,300\n1,-1234.5,4.25,290\n2,5,6,300\n```\n",
        "variables = x, y, frame\nzone f=point, i=3\n1.5, 2,\n0\n-1234.5, 4.25, 1, 5, 6, 2\n",
    ];
    tables.iter().for_each(|table| check(table, &TableOptions::default()));
    check([b"frame \"x (\xb5m)\" \"y (micron)\"\n", rows.as_bytes()].concat(), &TableOptions::default());
    check(
        Vec::from_iter(format!("frame x y\n{rows}").encode_utf16().flat_map(u16::to_le_bytes)),
        &TableOptions::default(),
    );
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    let rows = "0;1,5;2;9\n1;-1234,5;4,25;7\n2;5;6;8\n";
    check(format!("Run 7\nshot;u [mm];V;x\n{rows}"), &by_hand(["u", "v", "", "shot", ""]));
    check(format!("shot;u;v;w\n-;mm;mm;-\n{rows}"), &by_hand(["2", "3", "", "1", ""]));
    check(format!("Run 7\n{rows}"), &by_hand(["2", "3", "", "1", ""]));
    check(format!("frame;y;x;z\n{rows}"), &by_hand(["y", "x", "none", "", ""]));
    check(format!("frame;x;y;x\n{rows}"), &by_hand(["2", "", "", "", ""]));
    check(format!("shot;x;y;frame\n{rows}"), &by_hand(["", "", "", "shot", ""]));

    check("0 1.5 2 3\n1 -1234.5 4.25 3\n2 5 6 3\n", &by_hand(["2", "3", "", "1", ""]));
    let numbered = open(&[file("in", ",0,1\n0,1.5,2\n")], &by_hand(["2", "3", "", "", ""])).unwrap();
    assert!(numbered.warnings()[0].contains("line 1 was read as a particle, but may number the columns"));

    let files = [file("in", format!("frame;x;y;t\n{rows}"))];
    let names = |columns| {
        Vec::from_iter(open(&files, &by_hand(columns)).unwrap().cloud().arrays.into_iter().map(|array| array.0))
    };
    assert_eq!(names(["", "", "", "", "none"]), ["frame", "x", "y", "t_Input"]);
    assert_eq!(names(["", "", "", "t", ""]), ["frame_Input", "x", "y", "t", "time"]);
    assert_refused(open(&files, &by_hand(["2", "2", "", "", ""])), "\"x\" is chosen for both x and y");
    assert_refused(open(&files, &by_hand(["5", "", "", "", ""])), "no column \"5\" to take x from; the columns are");
}

#[test]
fn an_empty_cell_is_nan_and_text_stays_text() {
    let cloud = table_of("x;y;n;code;list\n;1.5;;007;1,2\n2;n/a;3; 12 ;3,4\n").unwrap().cloud();
    assert_eq!(
        format!("{:?}", (&cloud.points, numbers(&cloud, "n"))),
        "([[NaN, 1.5, 0.0], [2.0, NaN, 0.0]], [NaN, 3.0])"
    );
    for (name, texts) in [("code", ["007", " 12 "]), ("list", ["1,2", "3,4"])] {
        assert_eq!(array(&cloud, name), &Values::Texts(texts.map(String::from).into()));
    }
}

#[test]
fn files_and_zones_give_frames() {
    let frames_of = |files: &[_]| {
        let cloud = open(files, &TableOptions::default()).unwrap().cloud();
        (numbers(&cloud, "frame"), cloud.steps)
    };
    let [a, b] = ["rt_is.10", "rt_is.8"].map(|name| file(name, "1\n 1 1.5 2 3 7 7 7 7\n"));
    assert_eq!(frames_of(&[b.clone(), file("rt_is.9", "0\n"), a.clone()]), (vec![8.0, 10.0], vec![1, 0, 1]));
    assert_eq!(frames_of(&[a.clone(), b]), (vec![10.0, 8.0], vec![2]));
    assert_eq!(frames_of(&[file("renamed.7.txt", &a.1)]), (vec![7.0], vec![1]));

    let zones = |zones: &[(&str, usize)]| {
        let zone =
            |&(time, rows): &(&str, usize)| format!("ZONE I={rows}, SOLUTIONTIME={time}\n{}", "1 2\n".repeat(rows));
        format!("VARIABLES = \"x\" \"y\"\n{}", String::from_iter(zones.iter().map(zone)))
    };
    let strands = zones(&[("0.3", 1), ("0.2", 0), ("0.1", 1), ("0.3", 1)]);
    assert_eq!(frames_of(&[file("a.dat", strands)]), (vec![2.0, 0.0, 2.0], vec![3]));
    let untimed = ["a.dat", "b.dat"].map(|name| file(name, zones(&[("None", 2)])));
    assert_eq!(frames_of(&untimed), (vec![0.0, 0.0, 1.0, 1.0], vec![2, 2]));

    let images = ["1.csv", "2.csv"].map(|name| file(name, "X,Y,Slice\n1,2,1\n"));
    let cloud = open(&images, &TableOptions::default()).unwrap().cloud();
    assert_eq!((cloud.arrays.len(), cloud.steps), (3, vec![1, 1]));
}

#[test]
fn only_particles_are_recognised() {
    let texts = [
        ("t,x,y\n1,2,3\n4,5", true),
        ("1\n1 2 3.5 4 5\n", true),
        ("a,b\n1,2\n", false),
        ("1 2 3\n", false),
        ("\0\0", false),
    ];
    for (text, is_known) in texts {
        assert_eq!(Table::recognises(&saved(&[file("in", text)]).1[0]), is_known, "{text:?}");
    }
}
