//! The types and functions that both languages see.

use super::particles::find_columns;
use super::results::{Results, lend_counting, lend_rows, take_back};
use super::session::{Session, new_session};
pub(super) use shared::*;

#[cxx::bridge(namespace = "thalweg")]
mod shared {
    /// An array on a grid or a mesh, or on one piece of it. A camera's image has one to four values for each vertex.
    #[derive(Clone)]
    struct Scalars<'a> {
        name: String,
        /// As in VTK's XML files, such as `UInt8`.
        scalar_type: String,
        bytes: &'a [u8],
        /// Whether the vertices are the centres of the input's cells.
        is_on_cells: bool,
        /// For each vertex, or empty.
        hidden: &'a [u8],
        extent: [i32; 6],
        /// How far in from each end of the extent the values are those of another piece.
        ghost_layers: [usize; 6],
        origin: [f64; 3],
        spacing: [f64; 3],
        direction: [f64; 9],
        /// For each vertex, if they take the place of the three above.
        coordinates: &'a [f64],
        /// Whether the cells below take the place of the extent.
        is_mesh: bool,
        cell_types: &'a [u8],
        offsets: &'a [i64],
        connectivity: &'a [i64],
        /// For each point of a mesh, or empty: whether its value is another piece's, and what all pieces call it.
        ghosts: &'a [u8],
        global_ids: &'a [i64],
    }

    /// The filter's properties. Numbers are those of its enumerations.
    struct ComplexSettings {
        device: i32,
        gradient: i32,
        periodic: [bool; 3],
        border_maxima: bool,
        ascending_separatrices: bool,
        descending_separatrices: bool,
        saddle_connectors: bool,
        ascending_walls: bool,
        descending_walls: bool,
        ascending_segmentation: bool,
        descending_segmentation: bool,
        morse_smale_segmentation: bool,
        maximum_geometry_size: u64,
        memory_limit: f64,
    }

    struct SimplifySettings {
        threshold_mode: i32,
        threshold: f64,
        count: i32,
        method: i32,
        slicing: i32,
        conservative: bool,
        maximum_arcs: u64,
        smoothing: u32,
        minimum_pairs: bool,
        saddle_pairs: bool,
        maximum_pairs: bool,
        field: bool,
    }

    struct DetectSettings {
        device: i32,
        shade: i32,
        threshold: f64,
        size: f64,
    }

    /// Detections, step after step. A step is a time step or a connection.
    struct Particles<'a> {
        coordinates: &'a [f64],
        step_sizes: &'a [usize],
        step_times: &'a [f64],
        /// For each row, or empty.
        frames: &'a [f64],
        times: &'a [f64],
        /// Whether they take the place of the steps, whatever they hold.
        columns_rule: bool,
        /// For each row, or empty.
        kinds: &'a [f64],
    }

    /// Places in a list of names, or -1.
    struct ColumnPlaces {
        axes: [i32; 3],
        frame: i32,
        time: i32,
    }

    struct TrackSettings {
        device: i32,
        method: i32,
        initial_radius: f64,
        final_radius: f64,
        alpha: f64,
        beta: f64,
        lambda: f64,
        epsilon: f64,
        maximum_displacement: f64,
        maximum_gap: u32,
        minimum_length: u32,
        pairing: i32,
        time_step: f64,
        length_scale: f64,
    }

    /// Where an array belongs in its data set.
    enum Role {
        Points,
        /// Of the cells whose connectivity comes next.
        Offsets,
        Vertices,
        Lines,
        Polygons,
        PointData,
        CellData,
        RowData,
        /// Only the C interface's reader has any.
        PointTexts,
    }

    struct ArrayInfo {
        port: usize,
        /// Of the input, if this is on its points or cells.
        piece: usize,
        role: Role,
        name: String,
        scalar_type: String,
        components: usize,
        tuples: usize,
    }

    struct Verdict {
        has_failed: bool,
        is_aborted: bool,
        cause: String,
    }

    struct Parcel {
        bytes: Vec<u8>,
    }

    unsafe extern "C++" {
        include!("ffi/controller.h");
        include!("ffi/observer.h");

        type Controller;
        #[cxx_name = "Rank"]
        fn rank(self: &Controller) -> usize;
        #[cxx_name = "Count"]
        fn count(self: &Controller) -> usize;
        #[cxx_name = "AllGather"]
        fn all_gather(self: &Controller, own: &[u64], all: &mut [u64]);
        #[cxx_name = "Send"]
        fn send(self: &Controller, to: usize, words: &[u64]);
        #[cxx_name = "Receive"]
        fn receive(self: &Controller, from: usize, words: &mut [u64]);

        type Observer;
        #[cxx_name = "Proceed"]
        fn proceed(self: Pin<&mut Observer>, fraction: f64, stage: &str) -> bool;
        #[cxx_name = "Inform"]
        fn inform(self: Pin<&mut Observer>, message: &str);
        #[cxx_name = "Warn"]
        fn warn(self: Pin<&mut Observer>, message: &str);
    }

    extern "Rust" {
        type Session;
        fn new_session() -> Box<Session>;
        fn join(self: &mut Session, controller: UniquePtr<Controller>);
        fn leave(self: &mut Session, own: &Verdict) -> Verdict;
        fn rank(self: &Session) -> usize;
        fn ranks(self: &Session) -> usize;
        fn sum(self: &mut Session, counts: &[usize]) -> Result<Vec<usize>>;
        fn gather(self: &mut Session, bytes: &[u8]) -> Result<Vec<Parcel>>;
        fn traffic(self: &Session) -> String;

        fn complex(
            self: &mut Session,
            block: usize,
            pieces: &[Scalars],
            settings: &ComplexSettings,
            observer: Pin<&mut Observer>,
        ) -> Result<Box<Results>>;

        fn forget(self: &mut Session);
        fn share(self: &mut Session, other: &Session);
        fn simplify(
            self: &mut Session,
            block: usize,
            pieces: &[Scalars],
            complex: &ComplexSettings,
            settings: &SimplifySettings,
            observer: Pin<&mut Observer>,
        ) -> Result<Box<Results>>;

        fn find_columns(names: &[String], frame_name: &str, needs_axes: bool) -> Result<ColumnPlaces>;
        fn frame_times(self: &mut Session, particles: &Particles, time_step: f64) -> Result<Vec<f64>>;
        fn hand_image(self: &mut Session, pieces: &[Scalars], rank: usize) -> Result<()>;
        fn detect(
            self: &mut Session,
            image: &[Scalars],
            settings: &DetectSettings,
            observer: Pin<&mut Observer>,
        ) -> Result<Box<Results>>;
        fn track(
            self: &mut Session,
            particles: &Particles,
            settings: &TrackSettings,
            observer: Pin<&mut Observer>,
        ) -> Result<Box<Results>>;

        type Results;
        fn device(self: &Results) -> &str;
        fn status(self: &Results) -> &str;
        fn arrays(self: &Results) -> Vec<ArrayInfo>;
        fn lend(self: &Results, array: usize) -> usize;
        fn lend_rows(bytes: &[u8], row_size: usize, rows: &[i32]) -> Result<usize>;
        fn lend_counting(count: usize) -> Result<usize>;
        fn take_back(address: usize);
    }
}
