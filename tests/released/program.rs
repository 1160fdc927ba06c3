//! A program for release 0.1. It spells out every field and variant, so it stops compiling if a released type grows.

use thalweg::Result;
use thalweg::detection::{Detection, Particles, Picture, Shade};
use thalweg::device::{Device, GpuInfo};
use thalweg::domain::{Field, Grid, Mesh, MeshCells, Placement, ScalarType};
use thalweg::io::{Cloud, DecimalMark, ReadOptions, Table, TableOptions, Values, Volume};
use thalweg::jobs::*;
use thalweg::morse::{Complex, DagSize, GradientMethod, Outputs, Ports, WallOutputs, Walls};
use thalweg::output::{CellKind, Cells, PolyData, Surface, find, names};
use thalweg::persistence::{
    self, Cancellation, Diagram, PairKinds, Pairs, Simplification, Simplified, Slicing, Threshold,
};
use thalweg::progress::{Run, Unwatched};
use thalweg::tracking::{self, Clock, Columns, Detections, Pairing, Schedule, Skirt, Tracking, Tracks};

const LINE: [f64; 5] = [1.0, 5.0, 0.0, 4.0, 2.0];

const OUTPUTS: Outputs = Outputs {
    ascending_separatrices: true,
    descending_separatrices: true,
    saddle_connectors: true,
    ascending_segmentation: true,
    descending_segmentation: true,
    morse_smale_segmentation: false,
    maximum_geometry_size: 1000,
};
const COMPLEX: ComplexOptions =
    ComplexOptions { device: DeviceChoice::Cpu, gradient: GradientMethod::LowerStar, outputs: OUTPUTS };
const TWO_MINIMA: Simplification = Simplification {
    threshold: Threshold::KeepMinima(2),
    kinds: PairKinds { minimum: true, saddle: true, maximum: true },
    method: persistence::Method::Exact,
    smoothing: 0,
    field: true,
};

fn basins(ports: &Ports) -> &[i32] {
    let Ports { critical_points, separatrices: _, segmentation, arcs: _, arc_counts: _, warnings: _ } = ports;
    let PolyData { points: _, cells: Cells { kind, offsets: _, connectivity: _ }, point_data: _, cell_data: _ } =
        critical_points;
    assert_eq!(*kind, CellKind::Vertices);
    find(segmentation, names::DESCENDING_MANIFOLD).and_then(|array| array.values()).unwrap()
}

#[test]
fn a_line_is_simplified() -> Result<()> {
    let direction = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
    let placement = Placement { start: [0; 3], origin: [0.0; 3], spacing: [1.0; 3], direction };
    let (field, mut engine) = (Field::new("f", Grid::new([5, 1, 1])?, &LINE)?.placed(placement), Engine::default());
    let ComplexResult { ports, summary, report, analysis } = engine.complex(&field, &COMPLEX, &mut Unwatched)?;
    let Summary { critical, arcs, dag: DagSize { junctions: _, waves: _, matrix_entries: _ } } = summary;
    let Report { device, description: _, seconds: _, stages: _, peak_device_bytes: _ } = report;
    assert_eq!((basins(&ports), critical, arcs, device), (&[0, 1, 1, 1, 2][..], [3, 2, 0, 0], [4, 0, 0], "cpu"));

    let outputs = WallOutputs { ascending: true, descending: true, maximum_geometry_size: 1000 };
    let (Walls { surface, warnings: _ }, _) =
        engine.walls(&field, &analysis, DeviceChoice::Cpu, &outputs, &mut Unwatched)?;
    let Surface { points, offsets: _, connectivity: _, cell_data: _ } = surface;
    assert_eq!(points.tuples(), 0);

    let cancellation = Cancellation { slicing: Slicing::Serial, conservative: false, maximum_arcs: 1000 };
    for method in [persistence::Method::Exact, persistence::Method::Cancellation(cancellation)] {
        let options = SimplifyOptions { complex: COMPLEX, simplification: Simplification { method, ..TWO_MINIMA } };
        let (pieces, team) =
            (Pieces { fields: &[field], periodic: [false; 3], border_maxima: false }, &mut Team::default());
        let SimplifyResult { ports, summary: _, strangulations: _, diagram, report: _, analysis: _ } =
            engine.simplify_pieces(&pieces, team, Some(&analysis), &options, &mut Unwatched)?;
        let Diagram { lines: _, curve: _, pairs, total_persistence } = diagram;
        let Traffic { sent_bytes, received_bytes: _, roll_calls: _ } = team.traffic();
        assert_eq!((basins(&ports), pairs[0], total_persistence[0], sent_bytes), (&[0, 1, 1, 1, 1][..], 2, 6.0, 0));
    }
    Ok(())
}

#[test]
fn the_stages_run_on_a_mesh() -> Result<()> {
    let mesh = Mesh::new(5, MeshCells { types: &[4], offsets: &[0, 5], connectivity: &[0, 1, 2, 3, 4] })?;
    let coordinates = Vec::from_iter((0..15).map(f64::from));
    let field = Field::new("f", Grid::new([5, 1, 1])?, &LINE)?.on_mesh(&mesh, &coordinates)?;
    let (device, monitor) = (Device::cpu(1)?, &mut Unwatched);
    let run = &mut Run::new(&device, monitor);
    let complex = Complex::compute(run, &field, GradientMethod::LowerStar)?;
    assert_eq!(basins(&complex.ports(run, &field, &OUTPUTS)?), [0, 1, 1, 1, 2]);
    let pairs = Pairs::compute(run, &complex)?;
    let Simplified { ports, critical, strangulations: _ } =
        persistence::simplify(run, &field, &complex, &pairs, &TWO_MINIMA, &OUTPUTS)?;
    assert_eq!((basins(&ports), critical), (&[0, 1, 1, 1, 1][..], [2, 1, 0, 0]));
    Ok(())
}

#[test]
fn files_are_read_and_particles_tracked() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (table, raw) = (folder.path().join("spots.csv"), folder.path().join("line.raw"));
    std::fs::write(&table, "x,y,frame\n0,0,0\n9,0,0\n9,1,1\n0,1,1\n").and(std::fs::write(&raw, [1, 5, 0])).unwrap();
    let volume =
        Volume::read(&raw, &ReadOptions { dims: Some([3, 1, 1]), scalar: Some(ScalarType::UInt8), array: None })?;
    assert_eq!(volume.field()?.name(), "Scalars");

    let decimal_mark = Some(DecimalMark::Point);
    let table =
        Table::read_with(&[table], &TableOptions { x: None, y: None, z: None, frame: None, time: None, decimal_mark })?;
    let Cloud { points, arrays: _, steps: _ } = table.cloud();
    let Columns { axes, frame, time } = Columns::find(&["x", "y", "frame"], None)?;
    assert_eq!((axes, frame, time), ([Some(0), Some(1), None], Some(2), None));
    let tracking = Tracking {
        method: tracking::Method::Adaptive,
        schedule: Schedule { initial_radius: 0.0, final_radius: 0.0, alpha: 0.0, beta: 0.9, lambda: 0.0, epsilon: 0.0 },
        maximum_displacement: 0.0,
        maximum_gap: 0,
        minimum_length: 2,
        pairing: Pairing::Sequence,
        time_step: 1.0,
        length_scale: 1.0,
    };
    let detections =
        Detections { positions: &points, clock: Clock::Numbers { frames: &[0.0, 0.0, 1.0, 1.0], times: None } };
    let TrackResult { tracks, report: _ } =
        Engine::default().track(&detections, &TrackOptions { device: DeviceChoice::Cpu, tracking }, &mut Unwatched)?;
    let Tracks { columns, lines: _, timeline: _, iterations: _, warnings: _ } = tracks;
    assert_eq!(find(&columns, "ParticleId").and_then(|array| array.values()), Some(&[0i64, 1, 1, 0][..]));
    Ok(())
}

#[test]
fn a_particle_is_detected() -> Result<()> {
    let light = |n: i32| 100.0 * (-f64::from((n % 32 - 12).pow(2) + (n / 32 - 20).pow(2)) / 6.0).exp();
    let pixels = Vec::from_iter((0..32 * 32).map(light));
    let picture = Picture::from_bytes(Grid::new([32, 32, 1])?, ScalarType::Float64, bytemuck::cast_slice(&pixels))?;
    let detection = Detection { shade: Some(Shade::Bright), threshold: 10.0, size: 0.0 };
    let DetectResult { particles: Particles { positions, columns: _, shade, .. }, report: _ } =
        Engine::default().detect(&picture, &DetectOptions { device: DeviceChoice::Cpu, detection }, &mut Unwatched)?;
    assert_eq!((positions.len(), positions[0].map(f64::round), shade), (1, [12.0, 20.0, 0.0], Shade::Bright));
    Ok(())
}

/// For each enum, a function with a match that has no other arms than these.
macro_rules! exhaustive {
    ($($type:ty: [$($variant:pat),+];)*) => {$(
        const _: fn($type) = |value| match value { $($variant => ()),+ };
    )*};
}

exhaustive! {
    DeviceChoice: [DeviceChoice::Auto, DeviceChoice::Gpu, DeviceChoice::Cpu];
    GpuInfo: [GpuInfo { name: _, memory: _, capability: _ }];
    ScalarType: [ScalarType::Int8, ScalarType::UInt8, ScalarType::Int16, ScalarType::UInt16, ScalarType::Int32,
        ScalarType::UInt32, ScalarType::Int64, ScalarType::UInt64, ScalarType::Float32, ScalarType::Float64];
    GradientMethod: [GradientMethod::LowerStar, GradientMethod::TwoPass];
    CellKind: [CellKind::Vertices, CellKind::Lines];
    Threshold: [Threshold::FractionOfRange(_), Threshold::Absolute(_), Threshold::KeepMaxima(_), Threshold::KeepMinima(_)];
    persistence::Method: [persistence::Method::Exact, persistence::Method::Cancellation(_)];
    Slicing: [Slicing::AxisByAxis, Slicing::TwoSweeps, Slicing::Serial];
    tracking::Method: [tracking::Method::Adaptive, tracking::Method::Paper(Skirt::Labonte | Skirt::Ohmi | Skirt::Sigmoid)];
    Pairing: [Pairing::Sequence, Pairing::FramePairs];
    Clock: [Clock::Numbers { frames: _, times: _ }, Clock::Times(_), Clock::Steps { sizes: _, times: _ }];
    Shade: [Shade::Bright, Shade::Dark];
    DecimalMark: [DecimalMark::Point, DecimalMark::Comma];
    Values: [Values::Integers(_), Values::Doubles(_), Values::Texts(_)];
}
