//! Joining the rows of several tables, and keeping their columns' names apart.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::column::{Column, Values};
use crate::Result;
use crate::device::HostBytes;
use crate::device::lists::*;
use crate::domain::ScalarType;
use crate::io::Texts;
use crate::output::{Array, names};

/// Columns with equally many tuples.
#[derive(Clone, Default)]
pub(super) struct Rows {
    pub count: usize,
    pub columns: Vec<Column>,
}

/// One part after another, with columns matched by name. Where a part lacks one, it holds NaN, 0 or empty text.
///
/// Numbers of different types join as doubles. Other arrays that share no more than a name stay apart.
pub(super) fn join(parts: &[Rows]) -> Result<Rows> {
    if let [part] = parts {
        return Ok(part.clone());
    }
    let (mut places, mut stretches, mut count) = (HashMap::new(), Vec::<Vec<_>>::new(), 0);
    for part in parts {
        let mut namesakes = HashMap::new();
        for column in &part.columns {
            let kind = (&column.name, column.components, column.scalar().is_some());
            let turn = *namesakes.entry(kind).and_modify(|turn| *turn += 1).or_insert(0);
            let place = *places.entry((kind, turn)).or_insert(stretches.len());
            stretches.resize_with(places.len(), Vec::new);
            stretches[place].push((count, column));
        }
        count += part.count;
    }
    start_shared_threads();
    let columns = stretches.par_iter().map(|stretches| joined(stretches, count)).collect::<Result<_>>()?;
    Ok(Rows { count, columns })
}

/// A column of `count` rows, from stretches that each come with their first row.
fn joined(stretches: &[(usize, &Column)], count: usize) -> Result<Column> {
    let first = stretches[0].1;
    let (width, is_alike) = (first.components, stretches.iter().all(|(_, it)| it.vtk_type == first.vtk_type));
    let Some(scalar) = first.scalar() else {
        let mut all = Texts::default();
        for (start, column) in stretches {
            all.resize(start * width);
            if let Values::Texts(texts) = &column.values {
                texts.iter().for_each(|text| all.push(text));
            }
        }
        all.resize(count * width);
        return Ok(first.with(Values::Texts(Arc::new(all))));
    };
    let is_mixed = stretches.iter().any(|(_, column)| column.scalar() != Some(scalar));
    let scalar = if is_mixed { ScalarType::Float64 } else { scalar };
    let mut bytes = HostBytes::new(count * width * scalar.width())?;
    if stretches.iter().map(|(_, column)| column.tuples()).sum::<usize>() < count {
        match scalar {
            ScalarType::Float32 => bytemuck::cast_slice_mut(&mut bytes).fill(f32::NAN),
            ScalarType::Float64 => bytemuck::cast_slice_mut(&mut bytes).fill(f64::NAN),
            _ => bytes.fill(0),
        }
    }
    for (start, column) in stretches {
        let part = if is_mixed { column.doubles(true)? } else { column.to_bytes()? };
        bytes[start * width * scalar.width()..][..part.bytes().len()].copy_from_slice(part.bytes());
    }
    let column = first.with(Values::Numbers(Array::new("", scalar, bytes).in_tuples_of(width)));
    Ok(Column { vtk_type: if is_alike && !is_mixed { first.vtk_type } else { 0 }, ..column })
}

/// Adds `_Input`, and if need be a number, to each name that is empty, is one of `ours`, or has come before.
pub(super) fn name_apart<'a>(columns: &mut [Column], ours: impl IntoIterator<Item = &'a [u8]>) {
    let theirs = Vec::from_iter(columns.iter().map(|column| column.name.as_slice()));
    let apart = names::apart(&theirs, &Vec::from_iter(ours.into_iter().chain([&b""[..]])), "_Input");
    columns.iter_mut().zip(apart).for_each(|(column, name)| column.name = name);
}
