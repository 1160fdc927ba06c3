//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use thalweg::domain::ScalarType;
use thalweg::io::{ReadOptions, parse_dims};
use thalweg::jobs::{ComplexOptions, DeviceChoice};
use thalweg::morse::{GradientMethod, Outputs};

/// Exact Morse-Smale complexes, on a GPU or on CPU threads.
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
    /// Leave out the separatrices if they have more steps than this
    #[arg(long, value_name = "STEPS", default_value_t = Outputs::default().maximum_geometry_size)]
    maximum_geometry_size: u64,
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

#[derive(Clone, Copy, ValueEnum)]
enum Device {
    Auto,
    Gpu,
    Cpu,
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

impl ComplexArguments {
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
            outputs: Outputs { maximum_geometry_size: self.maximum_geometry_size, ..outputs },
        }
    }
}
