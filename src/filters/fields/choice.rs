//! Finding the chosen array in a data set, and making it one number for each point or cell.

use crate::Result;
use crate::device::{HostBytes, Pooled};
use crate::domain::ScalarType;
use crate::error::refuse;
use crate::filters::column::Place;
use crate::filters::source::{Attribute, DataSet, listed, quoted};
use crate::filters::tables::shared::{COMPONENT, SCALAR_FIELD, VECTOR_FIELD};
use crate::filters::{Property, Settings};
use crate::output::Array;

/// The values of `Component` that are no component.
const DEFAULT: f64 = -2.0;
const MAGNITUDE: f64 = -1.0;

static CHOOSERS: [&Property; 3] = [&SCALAR_FIELD, &VECTOR_FIELD, &COMPONENT];

pub(super) struct Choice {
    /// Without one the active array is taken; or failing that, the only array with one component.
    name: Option<Vec<u8>>,
    wants_cells: bool,
    component: f64,
}

impl Choice {
    pub fn of(settings: &Settings) -> Self {
        let is_vector = settings.text(&VECTOR_FIELD).is_some();
        let (field, component) = (if is_vector { &VECTOR_FIELD } else { &SCALAR_FIELD }, settings.number(&COMPONENT));
        let component = if is_vector && component == DEFAULT { MAGNITUDE } else { component };
        Self { name: settings.text(field).map(Vec::from), wants_cells: settings.is_on(field), component }
    }

    pub fn is_made_by(property: &Property) -> bool {
        CHOOSERS.iter().any(|&chooser| std::ptr::eq(chooser, property))
    }

    pub fn refuse_any_in(settings: &Settings) -> Result<()> {
        if let Some(Property { name, .. }) = CHOOSERS.iter().find(|property| !settings.is_default(property)) {
            refuse!("{name} chooses among the arrays of a data set, and this job is given the values themselves");
        }
        Ok(())
    }

    pub fn find<'a>(&self, data: &'a DataSet) -> Option<&'a Attribute<'a>> {
        let among = |place| {
            let mut arrays = data.arrays_on(place);
            if let Some(name) = &self.name {
                return arrays.find(|array| array.name == name);
            }
            let mut plain = arrays.clone().filter(|it| it.scalar.is_some() && it.components == 1 && !it.is_ghosts());
            arrays.find(|array| array.is_active).or_else(|| plain.next().filter(|_| plain.next().is_none()))
        };
        among(Place::PointData).filter(|_| !self.wants_cells).or_else(|| among(Place::CellData))
    }

    /// Says what was looked for in vain, and what there is.
    pub fn missing_in(&self, data: &DataSet) -> String {
        let [points, cells] = [Place::PointData, Place::CellData].map(|place| listed(data.arrays_on(place)));
        let place = if self.wants_cells { "cell" } else { "point" };
        let lack = match &self.name {
            Some(name) => format!("the input has no {place} array {}", quoted(name)),
            None => "no scalar field is chosen, and no Vector Field".into(),
        };
        let cells = if cells.is_empty() { cells } else { format!("; its cell arrays are: {cells}") };
        format!("{lack}; its point arrays are: {}{cells}", if points.is_empty() { "none" } else { &points })
    }

    /// The chosen number of each tuple, or `None` if the array has just one.
    pub fn scalars(&self, data: &DataSet, array: &Attribute) -> Result<Option<Array>> {
        let (name, count) = (String::from_utf8_lossy(array.name), array.components);
        let Some(scalar) = array.scalar else { refuse!("array \"{name}\" does not hold numbers") };
        if count == 1 {
            return Ok(None);
        } else if self.component == MAGNITUDE {
            let bytes = data.values(array)?;
            let lengths = Pooled::from_fn(array.tuples, |tuple| length(scalar, bytes, tuple * count, count))?;
            return Ok(Some(Array::pooled(&format!("{name}_Magnitude"), lengths, 1)));
        } else if !(0.0..count as f64).contains(&self.component) {
            refuse!(
                "array \"{name}\" has {count} components, and a scalar field has one; set Component to one of them or \
                 to Magnitude"
            );
        }
        let (component, width) = (self.component as usize, scalar.width());
        let mut bytes = HostBytes::new(array.tuples * width)?;
        let tuples = bytes.chunks_exact_mut(width).zip(data.values(array)?.chunks_exact(count * width));
        tuples.for_each(|(value, tuple)| value.copy_from_slice(&tuple[component * width..][..width]));
        let suffix = if count <= 3 { ["X", "Y", "Z"][component].into() } else { component.to_string() };
        Ok(Some(Array::new(&format!("{name}_{suffix}"), scalar, bytes)))
    }
}

fn length(scalar: ScalarType, bytes: &[u8], first: usize, count: usize) -> f64 {
    let parts = (first..first + count).map(|n| scalar.double_at(bytes, n));
    let squares = parts.clone().fold(0.0, |sum, part| sum + part * part);
    // Squares overflow and underflow long before lengths do.
    if squares.is_normal() || squares.is_nan() { squares.sqrt() } else { parts.fold(0.0, f64::hypot) }
}
