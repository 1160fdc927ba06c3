//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use thalweg::domain::{Field, ScalarType};
use thalweg::io::{ReadOptions, Volume, parse_dims};
use thalweg::jobs::{ComplexOptions, DeviceChoice, Engine, SimplifyOptions};
use thalweg::morse::{GradientMethod, Outputs, WallOutputs};
use thalweg::persistence::{Cancellation, Method, PairKinds, Simplification, Slicing, Threshold};

use crate::track::TrackArguments;

/// Exact Morse-Smale complexes and particle tracking, on a GPU or on CPU threads.
#[derive(Parser)]
#[command(name = "thalweg", version)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compute the Morse-Smale complex of a scalar field
    Complex(ComplexArguments),
    /// Simplify the complex by persistence
    Simplify(SimplifyArguments),
    /// Link particles from frame to frame
    Track(TrackArguments),
    /// List the devices that jobs can run on
    Devices {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct ComplexArguments {
    /// A .vti, .vtk, .npy (last axis is x), .raw or .raw.gz file
    pub field: PathBuf,
    /// Write the outputs, separatrices included, to this folder as VTK files
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// How cells are paired
    #[arg(long, value_enum, default_value = "lower-star")]
    gradient: Gradient,
    /// The axes that repeat, as in xy
    #[arg(long, value_name = "AXES", value_parser = axes)]
    periodic: Option<[bool; 3]>,
    /// Count peaks on the border, and at holes, as maxima
    #[arg(long)]
    border_maxima: bool,
    /// Also write these 2-separatrices
    #[arg(long, value_enum, value_delimiter = ',', value_name = "KINDS", requires = "output")]
    walls: Vec<WallKind>,
    /// Leave out the separatrices if they have more steps than this, and the walls if they have more polygons
    #[arg(long, value_name = "STEPS", default_value_t = Outputs::default().maximum_geometry_size)]
    maximum_geometry_size: u64,
    /// Use at most this much device memory, by taking the field in bricks [default: what is free]
    #[arg(long, value_name = "GIB", default_value_t = 0.0, hide_default_value = true, allow_hyphen_values = true)]
    memory_limit: f64,
    /// Make no label volumes and no simplified field
    #[arg(long)]
    no_labels: bool,
    /// The point array of a VTK file [default: the active scalars]
    #[arg(long, value_name = "NAME")]
    array: Option<String>,
    /// The size of a raw file, as in 64x64x32 [default: from its name]
    #[arg(long, value_parser = |text: &str| parse_dims(text).ok_or("give one to three sizes, as in 64x64x32"))]
    dims: Option<[usize; 3]>,
    /// The type of a raw file, as in uint8 or float32 [default: from its name]
    #[arg(long = "type", value_name = "TYPE", value_parser = scalar_type)]
    scalar: Option<ScalarType>,
    #[command(flatten)]
    pub job: JobArguments,
}

#[derive(Args)]
pub struct SimplifyArguments {
    #[command(flatten)]
    pub complex: ComplexArguments,
    /// Cancel pairs with at most this persistence: a value, or a share of the range as in 5%
    #[arg(long, default_value = "5%", value_parser = threshold, allow_hyphen_values = true)]
    threshold: Threshold,
    /// Cancel pairs until this many maxima are left
    #[arg(long, value_name = "N", conflicts_with_all = ["threshold", "keep_minima"])]
    keep_maxima: Option<usize>,
    /// Cancel pairs until this many minima are left
    #[arg(long, value_name = "N", conflicts_with = "threshold")]
    keep_minima: Option<usize>,
    /// The kinds of pair that may go
    #[arg(long, value_enum, value_delimiter = ',', default_value = "minimum,saddle,maximum")]
    pairs: Vec<PairKind>,
    /// How pairs are cancelled
    #[arg(long, value_enum, default_value = "exact")]
    method: MethodName,
    /// For cancellation: the axes of the six slab passes
    #[arg(long, value_enum, default_value = "xx+yy+zz", ignore_case = true)]
    slicing: SlicingName,
    /// For cancellation: freeze the surroundings of an arc that a slab cannot cancel
    #[arg(long)]
    conservative: bool,
    /// For cancellation: fail once the complex has more arcs than this
    #[arg(long, value_name = "N", default_value_t = Cancellation::default().maximum_arcs)]
    maximum_arcs: u64,
    /// Rounds of smoothing for the separatrices
    #[arg(long, value_name = "N", default_value_t = 0)]
    smoothing: u32,
}

/// What every job takes.
#[derive(Args)]
pub struct JobArguments {
    /// Where to run
    #[arg(long, value_enum, default_value = "auto")]
    device: Device,
    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub threads: usize,
    /// Report the median time of N runs, after one to warm up
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: Option<u32>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Gradient {
    LowerStar,
    TwoPass,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum WallKind {
    Ascending,
    Descending,
}

#[derive(Clone, Copy, ValueEnum)]
enum Device {
    Auto,
    Gpu,
    Cpu,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum PairKind {
    Minimum,
    Saddle,
    Maximum,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    Exact,
    Cancellation,
}

#[derive(Clone, Copy, ValueEnum)]
enum SlicingName {
    #[value(name = "xx+yy+zz")]
    AxisByAxis,
    #[value(name = "xyz+xyz")]
    TwoSweeps,
    Serial,
}

fn threshold(text: &str) -> Result<Threshold, &'static str> {
    let number = |digits: &str| digits.trim().parse::<f64>().map_err(|_| "give a number, or a percentage as in 5%");
    match text.strip_suffix('%') {
        Some(digits) => number(digits).map(|percent| Threshold::FractionOfRange(percent / 100.0)),
        None => number(text).map(Threshold::Absolute),
    }
}

fn scalar_type(name: &str) -> Result<ScalarType, String> {
    ScalarType::from_name(name).ok_or_else(|| {
        let names: Vec<String> = ScalarType::ALL.iter().map(|scalar| scalar.name().to_lowercase()).collect();
        format!("the types are {}", names.join(", "))
    })
}

impl JobArguments {
    pub fn device(&self) -> DeviceChoice {
        match self.device {
            Device::Auto => DeviceChoice::Auto,
            Device::Gpu => DeviceChoice::Gpu,
            Device::Cpu => DeviceChoice::Cpu,
        }
    }
}

fn axes(text: &str) -> Result<[bool; 3], &'static str> {
    let letters = text.to_lowercase().replace(',', "");
    let axes = ['x', 'y', 'z'].map(|axis| letters.contains(axis));
    (axes.iter().filter(|&&is_named| is_named).count() == letters.len())
        .then_some(axes)
        .ok_or("name each of x, y and z at most once, as in xy")
}

impl ComplexArguments {
    pub fn engine(&self) -> thalweg::Result<Engine> {
        let mut engine = Engine::with_threads(self.job.threads);
        engine.set_memory_limit(self.memory_limit)?;
        Ok(engine)
    }

    pub fn field_in<'a>(&self, volume: &'a Volume) -> thalweg::Result<Field<'a>> {
        Ok(volume.field()?.periodic(self.periodic.unwrap_or_default())?.border_maxima(self.border_maxima))
    }

    pub fn walls(&self) -> Option<WallOutputs> {
        let [ascending, descending] =
            [WallKind::Ascending, WallKind::Descending].map(|kind| self.walls.contains(&kind));
        (ascending || descending).then_some(WallOutputs {
            ascending,
            descending,
            maximum_geometry_size: self.maximum_geometry_size,
        })
    }

    pub fn read_options(&self) -> ReadOptions {
        ReadOptions { dims: self.dims, scalar: self.scalar, array: self.array.clone() }
    }

    pub fn options(&self) -> ComplexOptions {
        let outputs = if self.output.is_some() { Outputs::default() } else { Outputs::without_geometry() };
        ComplexOptions {
            device: self.job.device(),
            gradient: match self.gradient {
                Gradient::LowerStar => GradientMethod::LowerStar,
                Gradient::TwoPass => GradientMethod::TwoPass,
            },
            outputs: Outputs {
                ascending_segmentation: !self.no_labels,
                descending_segmentation: !self.no_labels,
                morse_smale_segmentation: outputs.morse_smale_segmentation && !self.no_labels,
                maximum_geometry_size: self.maximum_geometry_size,
                ..outputs
            },
        }
    }
}

impl SimplifyArguments {
    pub fn options(&self) -> SimplifyOptions {
        let slicing = match self.slicing {
            SlicingName::AxisByAxis => Slicing::AxisByAxis,
            SlicingName::TwoSweeps => Slicing::TwoSweeps,
            SlicingName::Serial => Slicing::Serial,
        };
        let cancellation = Cancellation { slicing, conservative: self.conservative, maximum_arcs: self.maximum_arcs };
        let [minimum, saddle, maximum] =
            [PairKind::Minimum, PairKind::Saddle, PairKind::Maximum].map(|kind| self.pairs.contains(&kind));
        let counted = self.keep_maxima.map(Threshold::KeepMaxima).or(self.keep_minima.map(Threshold::KeepMinima));
        let simplification = Simplification {
            threshold: counted.unwrap_or(self.threshold),
            kinds: PairKinds { minimum, saddle, maximum },
            method: match self.method {
                MethodName::Exact => Method::Exact,
                MethodName::Cancellation => Method::Cancellation(cancellation),
            },
            smoothing: self.smoothing,
            field: self.complex.output.is_some() && !self.complex.no_labels,
        };
        SimplifyOptions { complex: self.complex.options(), simplification }
    }
}
