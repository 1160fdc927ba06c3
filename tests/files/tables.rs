//! Random particles, written in each layout and with random habits, come back as they were.

use fastrand::Rng;
use thalweg::io::{TableOptions, Values};

use crate::{File, array, numbers, open};

const TEXTS: [&str; 9] =
    ["=SUM(A1)", "a \"b\", c", "<b>&amp;</b>", "two\nlines", "größe", "x;y|z\t", "# 1", "'", "\"quoted\""];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    Trackpy,
    TrackMate,
    ImageJ,
    RtIs,
    PtvIs,
    MyPtv,
    Tecplot,
}
use Layout::*;
pub const LAYOUTS: [Layout; 7] = [Trackpy, TrackMate, ImageJ, RtIs, PtvIs, MyPtv, Tecplot];

struct Particle {
    position: [f64; 3],
    frame: usize,
    note: &'static str,
}

fn time_of(frame: usize) -> f64 {
    frame as f64 * 0.25
}

/// How one person saves a table.
struct Habits {
    rng: Rng,
    separator: &'static str,
    has_commas: bool,
    has_groups: bool,
    quotes_all: bool,
    line_end: &'static str,
    ends_with_separator: bool,
}

impl Habits {
    fn new(rng: &mut Rng) -> Self {
        let separator = rng.choice([",", ", ", ";", "\t", "|", " ", "   "]).unwrap();
        Self {
            separator,
            has_commas: rng.bool(),
            has_groups: rng.u8(..4) == 0,
            quotes_all: rng.u8(..4) == 0,
            line_end: rng.choice(["\n", "\r\n", "\r"]).unwrap(),
            ends_with_separator: rng.u8(..4) == 0,
            rng: rng.fork(),
        }
    }

    fn number(&self, value: f64) -> String {
        let mut text = value.to_string();
        let whole = text.find('.').unwrap_or(text.len());
        if self.has_groups && value.abs() >= 1000.0 {
            text.insert(whole - 3, '_');
        }
        let [mark, gap] = if self.has_commas { [",", "."] } else { [".", ","] };
        text.replace('.', mark).replace('_', gap)
    }

    fn line(&mut self, text: &str) -> String {
        let blank = if self.rng.u8(..10) == 0 {
            self.rng.choice(["", "  "]).map(|line| line.to_owned() + self.line_end)
        } else {
            None
        };
        format!("{text}{}{}", self.line_end, blank.unwrap_or_default())
    }

    fn row(&mut self, cells: &[String]) -> String {
        let separator = self.separator.chars().next().unwrap();
        let spell = |cell: &String| {
            let is_lost = separator == ' ' && (cell.is_empty() || cell.contains('\t'));
            // The space after a comma would become part of a text.
            let is_padded = self.separator == ", " && TEXTS.contains(&cell.as_str());
            let needs_quotes = self.quotes_all || is_lost || is_padded || cell.contains([separator, '"', '\n']);
            if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell.clone() }
        };
        let text = Vec::from_iter(cells.iter().map(spell)).join(self.separator);
        self.line(&(text + if self.ends_with_separator { self.separator } else { "" }))
    }

    fn header(&mut self, names: &str) -> String {
        let respell = self.rng.choice([str::to_owned, str::to_uppercase, str::to_lowercase]).unwrap();
        self.row(&Vec::from_iter(names.split(',').map(|name| if name == "note" { name.into() } else { respell(name) })))
    }

    fn title(&mut self) -> String {
        let titles = ["", "", "Run 7, \"wake", "x y positions of the tracers", "# Exported: 2024-05-06; camera 2"];
        let title = self.rng.choice(titles).unwrap();
        if title.is_empty() { String::new() } else { self.line(title) }
    }

    fn encoded(&mut self, text: &str) -> Vec<u8> {
        let text = if self.rng.bool() { text.trim_end_matches(['\r', '\n']) } else { text };
        let marked = format!("\u{feff}{text}");
        match self.rng.u8(..6) {
            0 => marked.into(),
            1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }

    fn cells(&self, layout: Layout, n: usize, particle: &Particle) -> Vec<String> {
        let [x, y, z] = particle.position.map(|value| self.number(value));
        let (id, frame, note) = ((n + 1).to_string(), particle.frame.to_string(), particle.note.to_owned());
        let fraction = self.number(0.5);
        match layout {
            Trackpy => vec![id, y, x, fraction, note, frame],
            TrackMate => vec![note, id, String::new(), x, y, z, self.number(time_of(particle.frame)), frame],
            ImageJ => vec![id, note, x, y, fraction.clone(), fraction, frame],
            RtIs => vec![id.clone(), x, y, z, id.clone(), id.clone(), "-1".into(), id],
            PtvIs => vec!["-1".into(), id, x, y, z],
            MyPtv => vec![
                x,
                y,
                z,
                id.clone(),
                id.clone(),
                id,
                fraction,
                frame + if self.has_commas { ",000" } else { ".000" },
            ],
            Tecplot => vec![x, y, z, fraction],
        }
    }

    fn rows(&mut self, layout: Layout, particles: &[Particle]) -> String {
        particles.iter().enumerate().map(|(n, particle)| self.row(&self.cells(layout, n, particle))).collect()
    }

    fn zone(&mut self, particles: &[Particle]) -> String {
        let (time, is_block) = (self.number(time_of(particles[0].frame)), self.rng.u8(..3) == 0);
        let head = [
            "ZONE T=\"Snapshot, I=9\"".to_owned(),
            format!("STRANDID=1, SOLUTIONTIME={time}"),
            format!("I={}, J=1, K=1, ZONETYPE = Ordered", particles.len()),
            format!("DATAPACKING = {}", if is_block { "BLOCK" } else { "POINT" }),
        ];
        let head =
            if self.rng.bool() { self.line(&head.join(" ")) } else { head.map(|line| self.line(&line)).concat() };
        if !is_block {
            return head + &self.rows(Tecplot, particles);
        }
        let rows = Vec::from_iter(particles.iter().map(|particle| self.cells(Tecplot, 0, particle)));
        let values = Vec::from_iter((0..4).flat_map(|column| rows.iter().map(move |row| row[column].clone())));
        head + &String::from_iter(values.chunks(5).map(|chunk| self.row(chunk)))
    }
}

fn particles(rng: &mut Rng, layout: Layout) -> Vec<Particle> {
    let mut all = Vec::new();
    for frame in 0..rng.usize(2..4) {
        for _ in 0..rng.usize(1..5) {
            // An odd number of quarters has two decimals, which no one takes for a group of three.
            let mut coordinate = || f64::from(2 * rng.i32(-5000..5000) + 1) / 4.0;
            let position =
                [coordinate(), coordinate(), if matches!(layout, Trackpy | ImageJ) { 0.0 } else { coordinate() }];
            all.push(Particle { position, frame, note: rng.choice(TEXTS).unwrap() });
        }
    }
    if matches!(layout, TrackMate | MyPtv) {
        rng.shuffle(&mut all);
    }
    all
}

fn written(rng: &mut Rng, layout: Layout, particles: &[Particle]) -> Vec<File> {
    let (mut habits, frames) = (Habits::new(rng), || particles.chunk_by(|a, b| a.frame == b.frame));
    let mut text = habits.title();
    match layout {
        Trackpy => {
            text +=
                &habits.header(rng.choice([",y,x,mass,note,frame", ",y [px],x (pixels),mass,note,Frame No."]).unwrap())
        }
        ImageJ => text += &habits.header(" ,note,X,Y,XM,YM,Slice"),
        TrackMate => {
            text += &habits.header("note,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME");
            text += &habits.header("Label,Spot ID,Track ID,X,Y,Z,T,Frame").repeat(2);
            text += &habits.header(",,,(micron),(micron),(micron),(sec),");
        }
        MyPtv => {}
        Tecplot => {
            text += &habits.line("TITLE = \"B00001\"");
            let gap = rng.choice([" ", ", ", habits.line_end]).unwrap();
            text += &habits.line(&format!("VARIABLES = \"x[mm]\"{gap}\"y[mm]\"{gap}\"z[mm]\"{gap}\"|V|[m/s]\""));
            text.extend(frames().map(|frame| habits.zone(frame)));
        }
        RtIs | PtvIs => {
            let each = |frame: &[Particle]| {
                let text = habits.line(&frame.len().to_string()) + &habits.rows(layout, frame);
                (format!("{}_is.{}", if layout == RtIs { "rt" } else { "ptv" }, frame[0].frame), habits.encoded(&text))
            };
            return frames().map(each).collect();
        }
    }
    if layout != Tecplot {
        text += &habits.rows(layout, particles);
    }
    vec![("table".into(), habits.encoded(&text))]
}

pub fn random_files(rng: &mut Rng, layout: Layout) -> Vec<File> {
    let particles = particles(rng, layout);
    written(rng, layout, &particles)
}

#[test]
fn every_layout_comes_back_however_it_was_saved() {
    for (seed, layout) in (0..3500).zip(LAYOUTS.into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let particles = particles(&mut rng, layout);
        let files = written(&mut rng, layout, &particles);
        let case = format!("seed {seed}, {layout:?}: {:?}", String::from_utf8_lossy(&files[0].1).replace('\0', ""));
        let table = open(&files, &TableOptions::default()).unwrap_or_else(|error| panic!("{error}; {case}"));
        let (cloud, each) = (table.cloud(), || particles.iter());
        assert!(table.warnings().is_empty(), "{:?}; {case}", table.warnings());
        assert_eq!(cloud.points, Vec::from_iter(each().map(|particle| particle.position)), "{case}");
        assert_eq!(numbers(&cloud, "frame"), Vec::from_iter(each().map(|particle| particle.frame as f64)), "{case}");
        if matches!(layout, TrackMate | Tecplot) {
            assert_eq!(
                numbers(&cloud, "time"),
                Vec::from_iter(each().map(|particle| time_of(particle.frame))),
                "{case}"
            );
        }
        if matches!(layout, Trackpy | TrackMate | ImageJ) {
            assert_eq!(
                array(&cloud, "note"),
                &Values::Texts(each().map(|particle| particle.note.into()).collect()),
                "{case}"
            );
        }
    }
}
