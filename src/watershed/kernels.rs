//! Arguments of the kernels in `kernels/watershed/`. Each comment says what one thread stands for.

use crate::device::kernels::{RoundView, SetView};
use crate::device::{In, Out, kernels};
use crate::domain::kernels::{DomainView, FieldView, GridView, SpaceView};
use crate::morse::refine::kernels::BasinsView;

kernels![
    FindBackground,
    SweepDistances,
    LevelVertices,
    MapLabels,
    FindBottoms,
    MarkMarkers,
    KeyMarkers,
    Descend,
    MarkShores,
    ChooseWaysOut,
    TakeWaysOut,
    MarkPits,
    NumberPits,
    FollowLeads,
    FindContacts,
    MarkPairs,
    NarrowSlots,
    PickSlots,
    NumberSlots,
    MarkRegionBorders,
    TraceRegions,
    ClimbDistances,
    SetLabels,
    MarkRuns,
    JoinRuns,
    AnchorRuns,
    MarkIslands,
    LabelIslands,
    MeasureDualFaces,
    MeasureShapes,
    Integrate,
    MeasureWays,
    MeasureGridAreas,
    MeasureMeshAreas
];

/// How many vertices away a label may lead.
pub const LONGEST_LEAD: u32 = 0x3FFF_FFF0;
/// The spot of a pass is its vertex, and from this bit on its depth in a plateau.
pub const DEPTH_SHIFT: u32 = 40;
/// So many vertices are added up as doubles, in order. It decides the last bits of a sum, and so is one for all devices.
pub const SUMMED_STRETCH: u32 = 64;

/// A sum is the biased exponent of its largest term, flags, and two signed numbers in fixed point.
pub const SUM_WORDS: u64 = 4;
/// A smaller one would need a scale that no double has.
#[allow(dead_code, reason = "only kernels use it")]
pub const LEAST_EXPONENT: u64 = 64;
pub const HAS_INFINITY: u64 = 1;
pub const HAS_MINUS_INFINITY: u64 = 2;
pub const HAS_NAN: u64 = 4;

/// For each batch of vertices.
#[repr(C)]
pub struct FindBackground<'a> {
    pub field: FieldView<'a>,
    pub holes: In<'a, u8>,
    pub words: Out<'a, u32>,
    pub lacks_background: Out<'a, u32>,
}

/// For each batch of so many `lines` along an axis.
#[repr(C)]
pub struct SweepDistances<'a> {
    pub grid: GridView,
    pub holes: In<'a, u8>,
    pub steps: [f64; 3],
    pub shift: u32,
    pub axis: u32,
    /// Whether the words become distances, as floats.
    pub is_last: bool,
    /// How far beyond each end a periodic line is read.
    pub margin: u32,
    pub first_line: u64,
    pub lines: u64,
    /// The room in one stack.
    pub depth: u64,
    /// So many stacks are interleaved, so that neighbouring threads read neighbouring words.
    pub side_by_side: u64,
    pub stacks: Out<'a, u64>,
    pub words: Out<'a, u32>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ReliefView<'a> {
    pub space: SpaceView<'a>,
    pub field: FieldView<'a>,
    /// The bits to flip in a value's key to get its level: all for peaks, and none for valleys.
    pub reversal: u64,
    /// It may have no bytes.
    pub markers: FieldView<'a>,
}

/// For each listed vertex.
#[repr(C)]
pub struct LevelVertices<'a> {
    pub relief: ReliefView<'a>,
    pub vertices: In<'a, u64>,
    pub levels: Out<'a, u64>,
}

/// For each batch of vertices.
#[repr(C)]
pub struct MapLabels<'a> {
    pub new_labels: In<'a, i32>,
    pub labels: Out<'a, i32>,
}

/// For each vertex.
#[repr(C)]
pub struct FindBottoms<'a> {
    pub relief: ReliefView<'a>,
    pub labels: In<'a, i32>,
    pub is_second_pass: bool,
    pub levels: Out<'a, u64>,
    pub vertices: Out<'a, u64>,
}

/// For each word of the set of vertices that start a run of one marker.
#[repr(C)]
pub struct MarkMarkers<'a> {
    pub relief: ReliefView<'a>,
    pub words: Out<'a, u64>,
}

/// For each listed vertex: replaces it by the key of its marker.
#[repr(C)]
pub struct KeyMarkers<'a> {
    pub markers: FieldView<'a>,
    pub vertices: Out<'a, u64>,
}

/// For each batch of vertices.
#[repr(C)]
pub struct Descend<'a> {
    pub relief: ReliefView<'a>,
    /// NaN is none.
    pub background: f64,
    /// Their keys, ascending.
    pub markers: In<'a, u64>,
    /// These come in as the directions of steering.
    pub depths: Out<'a, u8>,
    pub labels: Out<'a, i32>,
}

/// For each word of the set of flat vertices beside a way out.
#[repr(C)]
pub struct MarkShores<'a> {
    pub relief: ReliefView<'a>,
    pub labels: In<'a, i32>,
    pub flats: Out<'a, u64>,
    /// Unless on an image: the bits of the shortest edge at a flat vertex, and the complement of those of the longest.
    pub lengths: Out<'a, u64>,
    pub words: Out<'a, u64>,
}

/// For each batch of a round's vertices.
#[repr(C)]
pub struct ChooseWaysOut<'a> {
    pub round: RoundView<'a>,
    pub relief: ReliefView<'a>,
    pub rounds_before: u64,
    /// How far the fronts move in a round.
    pub speed: f64,
    pub depths: In<'a, u8>,
    pub labels: Out<'a, i32>,
    pub choices: Out<'a, i32>,
}

/// For the same.
#[repr(C)]
pub struct TakeWaysOut<'a> {
    pub round: RoundView<'a>,
    pub domain: DomainView<'a>,
    pub rounds_before: u64,
    pub choices: In<'a, i32>,
    pub depths: Out<'a, u8>,
    pub labels: Out<'a, i32>,
}

/// For each word of the set of vertices at which paths end.
#[repr(C)]
pub struct MarkPits<'a> {
    pub relief: ReliefView<'a>,
    pub labels: Out<'a, i32>,
    pub words: Out<'a, u64>,
}

/// For each of those.
#[repr(C)]
pub struct NumberPits<'a> {
    pub pits: In<'a, u64>,
    pub first: u64,
    pub labels: Out<'a, i32>,
}

/// For each batch of vertices.
#[repr(C)]
pub struct FollowLeads<'a> {
    pub backwards: bool,
    pub most_hops: u32,
    pub labels: Out<'a, i32>,
    pub unfinished: Out<'a, u32>,
}

/// For each batch of vertices.
#[repr(C)]
pub struct FindContacts<'a> {
    pub relief: ReliefView<'a>,
    pub labels: In<'a, i32>,
    pub depths: In<'a, u8>,
    pub is_second_pass: bool,
    pub pairs: Out<'a, u64>,
    pub levels: Out<'a, u64>,
    pub spots: Out<'a, u64>,
    pub is_full: Out<'a, u32>,
}

/// For each word of the set of slots in use.
#[repr(C)]
pub struct MarkPairs<'a> {
    pub pairs: In<'a, u64>,
    pub words: Out<'a, u64>,
}

/// For each listed slot, like the next two.
#[repr(C)]
pub struct NarrowSlots<'a> {
    pub slots: In<'a, u64>,
    pub narrow: Out<'a, u32>,
}

#[repr(C)]
pub struct PickSlots<'a> {
    pub slots: In<'a, u32>,
    pub values: In<'a, u64>,
    pub shift: u32,
    pub picked: Out<'a, u64>,
}

#[repr(C)]
pub struct NumberSlots<'a> {
    pub slots: In<'a, u32>,
    pub numbers: Out<'a, u32>,
}

/// For each batch of vertices: takes those beside another region.
#[repr(C)]
pub struct MarkRegionBorders<'a> {
    pub basins: BasinsView<'a>,
    pub rims: Out<'a, u64>,
    pub is_taken: Out<'a, u64>,
}

#[repr(C)]
pub struct RegionTraces<'a> {
    pub relief: ReliefView<'a>,
    pub basins: BasinsView<'a>,
    pub bottoms: In<'a, u64>,
    pub cores: In<'a, f64>,
    pub pairs: In<'a, u64>,
    pub levels: In<'a, u64>,
    pub vertices: In<'a, u64>,
    pub traced: Out<'a, i32>,
    pub is_taken: Out<'a, u64>,
    /// The vertices that the new labels expose, and their number.
    pub next: Out<'a, u64>,
    pub count: Out<'a, u64>,
}

/// For each listed vertex.
#[repr(C)]
pub struct TraceRegions<'a> {
    pub traces: RegionTraces<'a>,
}

/// The same in a distance transform, which needs no slopes.
#[repr(C)]
pub struct ClimbDistances<'a> {
    /// What turns the difference along each axis into the speed along it, in steps. A flat axis has 0.
    pub weights: [f32; 3],
    pub traces: RegionTraces<'a>,
}

/// For each listed vertex.
#[repr(C)]
pub struct SetLabels<'a> {
    pub vertices: In<'a, u64>,
    pub new_labels: In<'a, i32>,
    pub labels: Out<'a, i32>,
}

/// For each word of the set of vertices that start a run of one label.
#[repr(C)]
pub struct MarkRuns<'a> {
    pub grid: GridView,
    pub labels: In<'a, i32>,
    pub words: Out<'a, u64>,
}

/// For each run, like the next.
#[repr(C)]
pub struct JoinRuns<'a> {
    pub relief: ReliefView<'a>,
    pub labels: In<'a, i32>,
    pub starts: SetView<'a>,
    pub firsts: In<'a, u64>,
    pub parents: Out<'a, u32>,
}

#[repr(C)]
pub struct AnchorRuns<'a> {
    pub relief: ReliefView<'a>,
    pub labels: In<'a, i32>,
    pub bottoms: In<'a, u64>,
    pub firsts: In<'a, u64>,
    pub parents: Out<'a, u32>,
    pub is_anchored: Out<'a, u8>,
}

/// For each word of the set of runs that are the roots of islands.
#[repr(C)]
pub struct MarkIslands<'a> {
    pub parents: In<'a, u32>,
    pub is_anchored: In<'a, u8>,
    pub words: Out<'a, u64>,
}

/// For each run.
#[repr(C)]
pub struct LabelIslands<'a> {
    pub islands: SetView<'a>,
    pub first: u64,
    pub firsts: In<'a, u64>,
    pub parents: Out<'a, u32>,
    pub labels: Out<'a, i32>,
}

/// Sums, in one of their two passes.
#[repr(C)]
pub struct SumsView<'a> {
    pub words: Out<'a, u64>,
    /// Of each of the two numbers, for one term.
    pub bits: u32,
    pub is_second_pass: bool,
}

/// For each edge of a mesh: the vector of the face across it, and its share of the volume of each end.
#[repr(C)]
pub struct MeasureDualFaces<'a> {
    pub space: SpaceView<'a>,
    pub faces: Out<'a, f64>,
    pub volumes: Out<'a, f64>,
}

/// With what the last gives.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DualView<'a> {
    pub space: SpaceView<'a>,
    pub faces: In<'a, f64>,
    pub volumes: In<'a, f64>,
}

/// For each stretch of vertices. On an image, volumes count voxels.
#[repr(C)]
pub struct MeasureShapes<'a> {
    pub dual: DualView<'a>,
    pub labels: In<'a, i32>,
    pub bottoms: In<'a, u64>,
    /// The volume of each region, and its three moments.
    pub sums: SumsView<'a>,
    pub counts: Out<'a, u64>,
    /// The complements of the bits of how far each region reaches, back and forth along x, y and z.
    pub reaches: Out<'a, u64>,
    pub touches_border: Out<'a, u8>,
}

/// For the same.
#[repr(C)]
pub struct Integrate<'a> {
    pub dual: DualView<'a>,
    pub labels: In<'a, i32>,
    pub field: FieldView<'a>,
    pub components: u64,
    pub component: u64,
    pub sums: SumsView<'a>,
}

/// For each two listed vertices.
#[repr(C)]
pub struct MeasureWays<'a> {
    pub space: SpaceView<'a>,
    pub from: In<'a, u64>,
    pub to: In<'a, u64>,
    pub ways: Out<'a, f64>,
}

#[repr(C)]
pub struct MeasureAreas<'a> {
    pub dual: DualView<'a>,
    pub labels: In<'a, i32>,
    pub pairs: In<'a, u64>,
    /// For each slot, the number of its contact.
    pub contacts: In<'a, u32>,
    pub regions: u64,
    /// For the wall of each region; and then for each contact, its area and the excess in that.
    pub sums: SumsView<'a>,
}

/// For each batch of vertices.
#[repr(C)]
pub struct MeasureGridAreas<'a> {
    pub areas: MeasureAreas<'a>,
}

/// For each vertex.
#[repr(C)]
pub struct MeasureMeshAreas<'a> {
    pub areas: MeasureAreas<'a>,
}
