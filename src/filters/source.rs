//! What an adapter hands over: VTK's data sets, as they are. Nothing here has been chosen or converted yet.

use super::column::{Column, Place};
use crate::Result;
use crate::domain::{MeshCells, Placement, ScalarType};
use crate::error::refuse;

/// VTK's array of flags for points and cells that are not plain data, and the flags in it.
pub(super) const GHOST_ARRAY: &[u8] = b"vtkGhostType";
pub(super) const DUPLICATE: u8 = 1;
pub(super) const HIDDEN_POINT: u8 = 2;
/// Hidden, or refined by finer cells.
pub(super) const HIDDEN_CELL: u8 = 32 | 8;

/// The state of a filter's input.
#[derive(Default)]
pub(crate) struct Pipeline {
    /// For each connection, its time steps.
    pub steps: Vec<Vec<f64>>,
    /// Equal only while the input is the same. With an empty one, nothing is kept between jobs.
    pub stamp: Vec<u64>,
    /// If several processes have the input, the extent that their pieces must reach.
    pub whole_extent: Option<[i32; 6]>,
    /// The one that is asked for.
    pub time: Option<f64>,
}

impl Pipeline {
    /// The time steps of the input, if that is one time series.
    pub fn series(&self) -> Option<&[f64]> {
        (self.steps.len() == 1 && self.steps[0].len() > 1).then(|| self.steps[0].as_slice())
    }
}

/// Brings the input up to date.
pub(crate) trait Source {
    /// This rank's part of a connection, at one of its time steps if it has any. A composite comes before its children, so a place is a flat index.
    fn read(&mut self, connection: usize, step: usize) -> Result<Vec<DataSet<'_>>>;
}

/// What costs the adapter time or memory, and so is only asked for when it is needed.
pub(crate) trait Fetch {
    /// The values of an array, one tuple after another. Each text ends with a 0.
    fn values(&self, data_set: usize, array: usize) -> Result<&[u8]>;
    /// The corners of the simplices into which VTK cuts a cell; none if it cannot, or if that is a convex quadrilateral.
    fn cut(&self, data_set: usize, cell: usize) -> Result<Vec<i64>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Its children are the pieces of one domain.
    Partitions,
    Blocks,
    /// A composite that is no tree: AMR.
    Levels,
    Image,
    Rectilinear,
    Curvilinear,
    Points,
    Table,
    /// Anything else, and a gap in a composite.
    Other,
}

pub(crate) struct DataSet<'a> {
    /// Empty for a gap.
    pub class: String,
    pub shape: Shape,
    pub children: usize,
    /// Points, or rows.
    pub size: usize,
    pub extent: [i32; 6],
    pub placement: Placement,
    /// x, y and z of each point. For a rectilinear grid: every x along its axis, then every y, then every z.
    pub points: &'a [f64],
    pub cells: MeshCells<'a>,
    pub arrays: Vec<Attribute<'a>>,
    /// Its flat index, by which `fetch` knows it.
    pub number: usize,
    pub fetch: &'a dyn Fetch,
}

/// One array of a data set.
pub(crate) struct Attribute<'a> {
    pub place: Place,
    pub name: &'a [u8],
    /// `None` for texts.
    pub scalar: Option<ScalarType>,
    pub components: usize,
    pub tuples: usize,
    /// Unless they have to be fetched.
    pub values: Option<&'a [u8]>,
    pub is_active: bool,
    pub is_global_ids: bool,
    pub vtk_type: i32,
    pub component_names: Vec<Vec<u8>>,
    /// Its place among the data set's.
    pub number: usize,
}

impl Shape {
    /// From the first of these classes that a data object is.
    pub fn of(base_class: &[u8]) -> Self {
        match base_class {
            b"vtkPartitionedDataSet" => Self::Partitions,
            b"vtkDataObjectTree" => Self::Blocks,
            b"vtkCompositeDataSet" => Self::Levels,
            b"vtkImageData" => Self::Image,
            b"vtkRectilinearGrid" => Self::Rectilinear,
            b"vtkStructuredGrid" => Self::Curvilinear,
            b"vtkPointSet" => Self::Points,
            b"vtkTable" => Self::Table,
            _ => Self::Other,
        }
    }

    pub fn is_composite(self) -> bool {
        matches!(self, Self::Partitions | Self::Blocks | Self::Levels)
    }

    pub fn is_grid(self) -> bool {
        matches!(self, Self::Image | Self::Rectilinear | Self::Curvilinear)
    }
}

impl<'a> DataSet<'a> {
    pub fn arrays_on(&self, place: Place) -> impl Iterator<Item = &Attribute<'a>> + Clone {
        self.arrays.iter().filter(move |array| array.place == place)
    }

    pub fn values(&self, array: &Attribute<'a>) -> Result<&'a [u8]> {
        let bytes = array.values.map_or_else(|| self.fetch.values(self.number, array.number), Ok)?;
        let found = array.scalar.map_or_else(|| memchr::memchr_iter(0, bytes).count(), |it| bytes.len() / it.width());
        if Some(found) != array.tuples.checked_mul(array.components) {
            refuse!("array {} has {found} values for {} tuples", array.quoted(), array.tuples);
        }
        Ok(&bytes[..array.scalar.map_or(bytes.len(), |scalar| found * scalar.width())])
    }

    /// The flags of its points, cells or rows. There may be too few, or none.
    pub fn ghosts(&self, place: Place) -> Result<&'a [u8]> {
        self.arrays_on(place).find(|array| array.is_ghosts()).map_or(Ok(&[]), |array| self.values(array))
    }

    /// A copy of an array.
    pub fn column(&self, array: &Attribute<'a>) -> Result<Column> {
        let column = Column::from_bytes(array.name, array.scalar, array.components, self.values(array)?)?;
        Ok(Column { vtk_type: array.vtk_type, component_names: array.component_names.clone(), ..column })
    }
}

impl Attribute<'_> {
    pub fn is_ghosts(&self) -> bool {
        self.name == GHOST_ARRAY && self.scalar == Some(ScalarType::UInt8)
    }

    pub fn quoted(&self) -> String {
        quoted(self.name)
    }
}

pub(super) fn quoted(name: &[u8]) -> String {
    format!("\"{}\"", String::from_utf8_lossy(name))
}

/// The names of some arrays, for a message.
pub(super) fn listed<'a>(arrays: impl Iterator<Item = &'a Attribute<'a>>) -> String {
    Vec::from_iter(arrays.map(Attribute::quoted)).join(", ")
}
