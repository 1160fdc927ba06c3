//! The further arrays that a filter's properties name, such as markers.

use super::FieldCall;
use crate::Result;
use crate::domain::{Companion, Field};
use crate::error::refuse;
use crate::filters::column::Place;
use crate::filters::source::{DataSet, listed, quoted};
use crate::filters::{Property, Settings};

fn names_in(settings: &Settings) -> impl Iterator<Item = (&'static str, &[u8])> {
    let properties = settings.filter().properties().filter(|property| property.names_companions);
    properties.flat_map(|property| settings.texts(property).iter().map(|name| (property.name, name.as_slice())))
}

/// Those of a data set whose field is on this `place`.
pub(super) fn find<'a>(settings: &Settings, data: &'a DataSet, place: Place) -> Result<Vec<Companion<'a>>> {
    let mut companions = Vec::new();
    for (property, name) in names_in(settings) {
        let Some(array) = data.arrays_on(place).find(|array| array.name == name) else {
            let (kind, others) =
                (if place == Place::CellData { "cell" } else { "point" }, listed(data.arrays_on(place)));
            refuse!(
                "{property} is {}, but must be a {kind} array, as the field is; the input's are: {others}",
                quoted(name)
            );
        };
        let Some(scalar) = array.scalar else { refuse!("array {} does not hold numbers", array.quoted()) };
        companions.push(Companion {
            name: array.name,
            scalar,
            components: array.components,
            bytes: data.values(array)?,
        });
    }
    Ok(companions)
}

/// Refuses any that is named and missing, or does not fit the field.
pub(super) fn check(settings: &Settings, field: &Field, given: &[Companion]) -> Result<()> {
    for (property, name) in names_in(settings) {
        let Some(array) = given.iter().find(|array| array.name == name) else {
            refuse!("{property} is {}, but no such array is given with the field", quoted(name));
        };
        let (values, points) = (array.bytes.len() / array.scalar.width(), field.grid().vertices());
        if values == 0 || values != points * array.components {
            refuse!("array {} has {values} values, and the field has {points} points", quoted(name));
        }
    }
    Ok(())
}

impl<'a> FieldCall<'a> {
    /// Each comes once, however often it is named.
    pub fn companions_of(&self, property: &Property) -> Vec<Companion<'a>> {
        let names = self.settings.texts(property);
        let firsts = names.iter().enumerate().filter(|&(n, name)| !names[..n].contains(name));
        firsts.filter_map(|(_, name)| self.companions.iter().find(|array| array.name == name)).copied().collect()
    }
}
